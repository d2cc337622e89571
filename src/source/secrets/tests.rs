use super::{find, holds, mask, mask_json, mask_with};

fn random(generator: &mut fastrand::Rng, alphabet: &str, len: usize) -> String {
    (0..len).map(|_| char::from(alphabet.as_bytes()[generator.usize(..alphabet.len())])).collect()
}

const BASE62: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const BASE32: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const HEX: &str = "0123456789abcdef";

fn value(len: usize) -> String {
    random(&mut fastrand::Rng::with_seed(7), BASE62, len)
}

/// `§` stands for the value, of which no four bytes may be left.
#[track_caller]
fn assert_hidden(form: &str, value: &str) {
    let text = form.replace('§', value);
    let masked = mask(&text);
    assert_eq!(masked.len(), text.len());
    let is_left = |part: &[u8]| {
        let holds = |text: &str| text.as_bytes().windows(4).any(|other| other == part);
        holds(&masked) && !holds(form)
    };
    assert!(!value.as_bytes().windows(4).any(is_left), "{masked}");
    assert_eq!(mask(&masked), masked);
}

const REPORTED: &[&str] = &[
    "API_KEY=§",
    "API_KEY: str = \"§\"",
    "apiKey := \"§\"",
    "var apiKey string = `§`",
    "const API_KEY: &'static str = \"§\";",
    "static const char api_key[] = \"§\";",
    "'api_key' => '§',",
    "const apiKey = process.env.API_KEY || \"§\"",
    "os.environ.get(\"DB_PASS\", \"§\")",
    "headers['X-Api-Key']   = b'§'",
    "MYSQL_PWD=${MYSQL_PWD:-§}",
    "<password>§</password>",
    r#"{\"client_secret\": \"§\"}"#,
    "**Token:** §",
    "//registry.example.invalid/:_authToken=§",
    "https://host.invalid/a?access_token=§&page=2",
    "deploy --token § --force",
    "Authorization: Bearer §",
    "postgres://app:§@db/x",
    "redis://:§@cache:6379",
];

#[test]
fn a_random_value_in_a_credentials_place_is_masked_and_reported_once() {
    for form in REPORTED {
        assert_hidden(form, &value(24));
        assert_eq!(find(&form.replace('§', &value(24))).len(), 1, "{form}");
    }
}

#[test]
fn what_may_be_a_credential_is_masked_but_not_reported() {
    let random = [
        "token = SecretStr(\"§\")",
        "let api_key = env::var(\"KEY\").unwrap_or(\"§\".into());",
        "const PRIVATE_KEY =\n  '§';",
        "- name: API_TOKEN\n  value: §",
        "<add key=\"ApiKey\" value=\"§\" />",
        "| `API_KEY` | § |",
        "The key is §.",
        "OPENAI_KEY=§",
        "SECRET_KEY_BASE: §",
        "next_page_token=§",
        "git clone https://§@host.invalid/a.git",
        "https://§:x-oauth-basic@host.invalid",
        "https://host.invalid/blob?sv=1&sig=§",
        "token=test_§",
        "sk_test_§",
        "api_keys = [\n  '§',\n  '§',\n]",
        "client_secret: >-\n  §",
    ];
    let chosen = [
        "DB_PASS=§",
        "password = \"§\"",
        "password: §",
        "Server=db;User Id=sa;Pwd=§;",
        "mysql --password=§",
        "mysql -p§",
        "/usr/bin/mysqldump -h db -P3306 -u app \\\n  -p'§' shop",
        "[\"mariadb\", \"-uroot\", \"-p§\"]",
        "sshpass -p § ssh host",
        "redis-cli -h cache -a § ping",
        "amqp://guest:§@queue",
        "curl -u admin:§ host",
        "app:§@tcp(db:3306)/shop",
    ];
    let cases = random.iter().map(|form| (form, value(24))).chain(
        ["hunter2", "Troubador&3", "sécr3t-été", "p@ss#w0rd!"]
            .iter()
            .flat_map(|weak| chosen.iter().map(move |form| (form, (*weak).to_owned()))),
    );
    for (form, value) in cases {
        assert_hidden(form, &value);
        assert!(find(&form.replace('§', &value)).is_empty(), "{form}: {value}");
    }
    for form in ["JWT_SECRET=§", "db.password=§", "db:\n  password: §\n"] {
        assert_hidden(form, "swordfish");
    }
    for form in
        ["user.set_password('§')", "getenv('DB_PASS', default='§')", "name: DB_PASS\nvalue: §"]
    {
        assert_hidden(form, "hunter2hunter2");
    }
    for value in ["$ecr3tPass", "@dmin2024", r#"ab1c\"defgh"#] {
        assert_hidden("password = \"§\"", value);
    }
    assert_hidden("passphrase = '§'", "correct horse battery staple");
}

#[test]
fn a_common_word_in_a_credential_hides_nothing_from_the_mask() {
    for word in ["Secret", "password", "test", "example", "12345", "/", "@"] {
        let random = value(20);
        let value = format!("{}{word}{}", &random[..8], &random[8..]);
        ["postgres://app:§@db/x", "API_KEY=§", "\"password\": \"§\""]
            .iter()
            .for_each(|form| assert_hidden(form, &value));
    }
}

#[test]
fn code_prose_and_placeholders_stay_as_they_are() {
    let commit = random(&mut fastrand::Rng::with_seed(1), HEX, 40);
    for text in [
        "password: string;",
        "mysql -u app -p shop_2024 && mysql -p$DB_PASS; mysql -P3306; mkdir -pv4x",
        "docker run --name mysql -p3306:3306; find /var/lib/mysql -print0",
        "create_secret(expires_in_seconds=60)",
        "  password: hashed,\n  secret: boolean\nself.password=password",
        "fn login(password: &str, token: Option<Token>) {}",
        "connect(password=self.password, token=token, api_key=settings.s3_key)",
        "page_token = base64.b64decode(text)",
        "password = getPasswordFromVault()",
        "password: \"Enter your password\"",
        "type={shown ? 'password' : 'text'}",
        "url = \"?password=\" + password + \"&user=\" + user",
        "required = [\"password\", \"username\"]",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "API_KEY=your-api-key-goes-here PASSWORD=$DB_PASSWORD SECRET=<secret> PWD=/home/me",
        "api_key='mock-api-key', max_tokens=10000000, SECRET = 'test-session-secret'",
        "postgres://user:password@localhost:5432/db, http://localhost:4873/@scope/name",
        "ssh://git@host.invalid:2222/a.git and docker run -u 1000:1000 image",
        "Acme.Web, Culture=neutral, PublicKeyToken=§",
        "The token is refreshed since §.",
        "Repair 2 findings of no-token in a.ts  [no-token-1a2b3c4d5e]",
        "config/secret:120:13: error[no-secret] Basic authentication is off",
        "task-management-for-large-repositories-and-teams sk-learn-pipeline-with-a-very-long-name",
        "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----\n§",
    ] {
        let text = text.replace('§', &commit);
        assert_eq!(mask(&text), text);
    }
}

#[test]
fn nearly_every_random_token_is_found_however_its_characters_fall() {
    let mut generator = fastrand::Rng::with_seed(3);
    // The last figures are how many of 2000 may go unmasked, and unreported.
    for (prefix, alphabet, len, unmasked, unreported) in [
        ("AKIA", BASE32, 16, 0, 1),
        ("ghp_", BASE62, 36, 0, 1),
        ("glpat-", BASE62, 20, 2, 6),
        ("sk-proj-", BASE62, 48, 0, 1),
        ("API_KEY = '", HEX, 32, 0, 2),
        ("API_KEY = '", BASE62, 20, 2, 200),
        ("API_KEY: ", BASE62, 32, 0, 80),
    ] {
        let texts: Vec<_> = (0..2000)
            .map(|_| format!("{prefix}{}", random(&mut generator, alphabet, len)))
            .collect();
        let missed = (
            texts.iter().filter(|text| !holds(text)).count(),
            texts.iter().filter(|text| find(text).is_empty()).count(),
        );
        assert!(missed.0 <= unmasked && missed.1 <= unreported, "{prefix}: {missed:?}");
    }
}

#[test]
fn an_issuers_token_is_found_after_an_escape_and_a_made_up_one_is_only_masked() {
    for form in [r"a\nghp_§", "q%3Dghp_§", "\u{1b}[1;31mghp_§", "MY_ghp_§"] {
        assert_hidden(form, &value(36));
    }
    let example = format!("AKIA{}EXAMPLE", "IOSFODNN7");
    assert!(holds(&example) && find(&example).is_empty());
}

#[test]
fn a_private_key_is_masked_however_its_lines_are_wrapped() {
    let body = value(140);
    let lines = [&body[..64], &body[64..128], &body[128..]];
    for (headers, gap) in [
        ("", "\n"),
        ("", "\r\n    "),
        ("", r"\n"),
        ("", "\\n\" +\n  \""),
        ("", "\n# "),
        ("\nProc-Type: 4,ENCRYPTED\n", "\n"),
    ] {
        let mark = |word| format!("-----{word} RSA PRIVATE {}-----", "KEY");
        let text =
            format!("{}{headers}{gap}{}{gap}{}", mark("BEGIN"), lines.join(gap), mark("END"));
        let masked = mask(&text);
        assert!(lines.iter().all(|line| !masked.contains(&line[..8])), "{masked}");
        assert!(masked.ends_with(&mark("END")) && find(&text).len() == 1, "{masked}");
    }
}

#[test]
fn json_stays_json_and_only_its_strings_change() {
    let secret = value(24);
    let text = |secret: &str| format!("é\\\n\"token\": \"{secret}\"\t");
    let document =
        |secret| serde_json::json!({"token": 12_345_678_901_u64, "a\\": [text(secret), ""]});
    let masked = mask_json(&format!("{:#}", document(&secret))).into_owned();
    assert_eq!(masked, format!("{:#}", document(&"*".repeat(24))));
}

#[test]
fn a_quoted_part_of_a_known_credential_is_masked() {
    assert_eq!(mask_with("Found swordf in é", &["a-swordfish"]), "Found ****** in é");
    assert_eq!(mask_with("Found 4711, not 471", &["4711"]), "Found ****, not 471");
}

#[test]
fn no_text_makes_it_panic_or_change_length() {
    let parts = [
        "token",
        "password",
        "=",
        ": ",
        "\"",
        "\\",
        "'",
        "é",
        "😀",
        "\n",
        "://",
        "@",
        ":",
        " -u ",
        "ghp_",
        "eyJ",
        ".",
        "PRIVATE KEY-----",
        "-----END",
        "sig=",
        "?",
        " ",
        "b",
        "(",
        "Bearer",
        "[",
        "]",
        "@tcp(",
        &value(33),
        "/",
    ];
    let mut generator = fastrand::Rng::with_seed(5);
    for _ in 0..5000 {
        let text: String =
            (0..generator.usize(..24)).map(|_| parts[generator.usize(..parts.len())]).collect();
        assert_eq!(mask(&text).len(), text.len(), "{text}");
    }
}
