// SPDX-License-Identifier: MIT
//! biased [SIDE [THOUSANDS]]: counts words in the standard collections, behind a trait. It nearly
//! always takes the side that is named, 0 or 1, and only a profile can tell a compiler which.
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasherDefault, DefaultHasher};

trait Counter {
    fn count(&mut self, word: &str) -> u64;
}

impl Counter for BTreeMap<String, u64> {
    fn count(&mut self, word: &str) -> u64 {
        let count = self.entry(word.to_owned()).or_default();
        *count += 1;
        *count
    }
}

// The usual hasher has a random key, which would make each run's branches differ.
impl Counter for HashMap<String, u64, BuildHasherDefault<DefaultHasher>> {
    fn count(&mut self, word: &str) -> u64 {
        let count = self.entry(word.to_owned()).or_default();
        *count += 1;
        *count
    }
}

fn argument(number: usize, default: usize) -> usize {
    std::env::args().nth(number).map_or(default, |text| text.parse().expect("a number"))
}

fn main() {
    let (usual_side, thousands) = (argument(1, 0), argument(2, 20));
    let mut counters: [Box<dyn Counter>; 2] =
        [Box::new(BTreeMap::new()), Box::new(HashMap::default())];
    let text: String = (0..1000).map(|number| format!("{:x} ", number * 7919 % 503)).collect();
    let mut sum = 0;

    for _ in 0..thousands {
        for (number, word) in text.split_whitespace().enumerate() {
            sum += counters[usual_side ^ usize::from(number % 64 == 0)].count(word);
        }
    }
    println!("{sum}");
}
