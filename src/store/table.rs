//! A file of values by key, of which a run reads only the pages that it asks for.
//!
//! The file holds a directory, the pages of the index and the pages of values. Each has a checksum,
//! and a damaged one reads as empty.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::OnceLock;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

pub(super) type Key = [u8; 16];

const BUILD_ID: &str = include_str!(concat!(env!("OUT_DIR"), "/build_id"));
/// A key's first byte picks its page of the index.
const INDEX_PAGES: usize = 64;
/// A key, then the page, the start and the length of its value.
const ROW_LEN: usize = 16 + 3 * 4;
const VALUE_PAGE_LEN: usize = 32 << 10;

#[derive(Debug)]
pub(super) struct Table {
    file: Mutex<File>,
    pages: Vec<Page>,
    /// The most entries that one run has used.
    pub(super) working_set: usize,
}

#[derive(Debug)]
struct Page {
    start: u64,
    len: u64,
    checksum: Key,
    bytes: OnceLock<Option<Vec<u8>>>,
}

#[derive(Serialize, Deserialize)]
struct Directory {
    working_set: usize,
    /// The length and the checksum of each.
    pages: Vec<(u64, Key)>,
}

impl Table {
    /// `None` for a file that is absent, damaged or another build's.
    pub(super) fn open(path: &Path) -> Option<Self> {
        let mut file = path.is_file().then(|| File::open(path).ok())??;
        let (mut sum, mut len, mut directory) = ([0; 16], [0; 8], Vec::new());
        file.read_exact(&mut sum).and_then(|()| file.read_exact(&mut len)).ok()?;
        (&mut file).take(u64::from_le_bytes(len)).read_to_end(&mut directory).ok()?;
        if sum != checksum(&[BUILD_ID.as_bytes(), &directory].concat()) {
            return None;
        }
        let Directory { working_set, pages } = postcard::from_bytes(&directory).ok()?;
        let mut end = file.stream_position().ok()?;
        let page = |(len, checksum)| {
            end += len;
            Page { start: end - len, len, checksum, bytes: OnceLock::new() }
        };
        Some(Self { pages: pages.into_iter().map(page).collect(), file: file.into(), working_set })
    }

    /// The bytes of a file with `entries`, whose keys differ. Neighbours share a page.
    pub(super) fn render(working_set: usize, entries: &[(Key, &[u8])]) -> Option<Vec<u8>> {
        let mut index = vec![Vec::new(); INDEX_PAGES];
        let mut values: Vec<Vec<u8>> = Vec::new();
        for (key, value) in entries {
            if values.last().is_none_or(|page| page.len() + value.len() > VALUE_PAGE_LEN) {
                values.push(Vec::new());
            }
            let number = INDEX_PAGES + values.len() - 1;
            let page = values.last_mut()?;
            let mut row = [0; ROW_LEN];
            row[..16].copy_from_slice(key);
            for (field, number) in row[16..].chunks_mut(4).zip([number, page.len(), value.len()]) {
                field.copy_from_slice(&u32::try_from(number).ok()?.to_le_bytes());
            }
            index[index_page(key)].push(row);
            page.extend_from_slice(value);
        }
        index.iter_mut().for_each(|rows| rows.sort_unstable());
        let pages = index.iter().map(|rows| rows.as_flattened());
        let pages: Vec<&[u8]> = pages.chain(values.iter().map(Vec::as_slice)).collect();
        let listed = pages.iter().map(|page| (page.len() as u64, checksum(page))).collect();
        let directory = postcard::to_stdvec(&Directory { working_set, pages: listed }).ok()?;
        let sum = checksum(&[BUILD_ID.as_bytes(), &directory].concat());
        let len = (directory.len() as u64).to_le_bytes();
        Some([&[&sum[..], &len, &directory][..], &pages].concat().concat())
    }

    pub(super) fn get(&self, key: &Key) -> Option<&[u8]> {
        let rows = self.page(index_page(key))?.as_chunks::<ROW_LEN>().0;
        let number = |bytes: &[u8]| bytes.first_chunk().map(|key| u128::from_be_bytes(*key));
        self.value(&rows[rows.binary_search_by_key(&number(key), |row| number(row)).ok()?])
    }

    pub(super) fn size(&self) -> u64 {
        self.pages.iter().map(|page| page.len).sum()
    }

    /// The entries of the pages that this run has read, and the others, each in the file's order.
    pub(super) fn entries(&self) -> [Vec<(Key, &[u8])>; 2] {
        let was_read: Vec<_> = self.pages.iter().map(|page| page.bytes.get().is_some()).collect();
        let pages = (0..INDEX_PAGES).filter_map(|page| self.page(page));
        let mut rows: Vec<_> = pages.flat_map(|page| page.as_chunks::<ROW_LEN>().0).collect();
        rows.sort_unstable_by_key(|row| place(row));
        [true, false].map(|is_used| {
            let rows = rows.iter().filter(|row| was_read.get(place(row)[0]) == Some(&is_used));
            rows.filter_map(|row| Some((*row.first_chunk()?, self.value(row)?))).collect()
        })
    }

    fn value(&self, row: &[u8; ROW_LEN]) -> Option<&[u8]> {
        let [page, start, len] = place(row);
        self.page(page)?.get(start..start + len)
    }

    fn page(&self, number: usize) -> Option<&[u8]> {
        let page = self.pages.get(number)?;
        let read = || {
            let mut bytes = vec![0; usize::try_from(page.len).ok()?];
            let mut file = self.file.lock();
            file.seek(SeekFrom::Start(page.start))
                .and_then(|_| file.read_exact(&mut bytes))
                .ok()?;
            drop(file);
            (checksum(&bytes) == page.checksum).then_some(bytes)
        };
        page.bytes.get_or_init(read).as_deref()
    }
}

fn index_page(key: &Key) -> usize {
    usize::from(key[0]) % INDEX_PAGES
}

fn place(row: &[u8; ROW_LEN]) -> [usize; 3] {
    let fields = row[16..].as_chunks::<4>().0;
    [0, 1, 2].map(|field| u32::from_le_bytes(fields[field]) as usize)
}

fn checksum(bytes: &[u8]) -> Key {
    *blake3::hash(bytes).as_bytes().first_chunk().unwrap_or(&[0; 16])
}

#[cfg(test)]
mod tests {
    use super::{Key, Table};

    #[test]
    fn a_damaged_or_cut_file_loses_values_and_never_changes_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let entry = |n: u8| (super::checksum(&[n]), vec![n; usize::from(n) * 9]);
        let all: Vec<(Key, Vec<u8>)> = (0..200).map(entry).collect();
        let entries: Vec<_> = all.iter().map(|(key, value)| (*key, &value[..])).collect();
        let whole = Table::render(7, &entries).unwrap();
        let file = tempfile::NamedTempFile::new().unwrap();
        let count = |bytes: &[u8]| {
            std::fs::write(file.path(), bytes).unwrap();
            let Some(table) = Table::open(file.path()) else { return 0 };
            let found = all.iter().filter_map(|(key, value)| Some((table.get(key)?, value)));
            found.inspect(|(found, value)| assert_eq!(found, value)).count()
        };
        assert_eq!(count(&whole), all.len());
        for _ in 0..50 {
            let (mut bytes, at) = (whole.clone(), random.usize(..whole.len()));
            bytes[at] ^= 1;
            assert!(count(&bytes) < all.len());
            assert!(count(&whole[..at]) < all.len());
        }
    }
}
