//! Many short lists in one allocation.

/// Lists numbered from 0.
#[derive(Debug, Clone)]
pub(crate) struct Groups<T> {
    starts: Vec<usize>,
    items: Vec<T>,
}

impl<T> Default for Groups<T> {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl<T: Copy + Default> Groups<T> {
    /// Sorts items into `count` lists by their keys, keeping their order. The items are read twice.
    pub fn by_key(count: usize, keyed: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; count + 2];
        keyed.clone().for_each(|(key, _)| starts[key + 2] += 1);
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut items = vec![T::default(); starts[count + 1]];
        keyed.for_each(|(key, item)| {
            items[starts[key + 1]] = item;
            starts[key + 1] += 1;
        });
        starts.pop();
        Self { starts, items }
    }
}

impl<T> Groups<T> {
    pub fn with_capacity(lists: usize, items: usize) -> Self {
        let mut starts = Vec::with_capacity(lists + 1);
        starts.push(0);
        Self { starts, items: Vec::with_capacity(items) }
    }

    /// Adds a list at the end.
    #[inline]
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.starts.push(self.items.len());
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn get(&self, list: usize) -> &[T] {
        &self.items[self.starts[list]..self.starts[list + 1]]
    }

    #[inline]
    pub fn get_mut(&mut self, list: usize) -> &mut [T] {
        &mut self.items[self.starts[list]..self.starts[list + 1]]
    }

    /// Where each list begins among [`Self::items`], and where the last one ends.
    pub fn starts(&self) -> &[usize] {
        &self.starts
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }
}

/// Where each of `size` states stands in `order`, or `u32::MAX` if it is not there.
pub(crate) fn inverse(order: &[u32], size: usize) -> Vec<u32> {
    let mut places = vec![u32::MAX; size];
    for (place, &state) in (0..).zip(order) {
        places[state as usize] = place;
    }
    places
}

/// Cuts a slice into consecutive parts of these lengths.
pub(crate) fn cut<T>(mut rest: &mut [T], lengths: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.map(|length| rest.split_off_mut(..length).expect("the lengths add up to the slice's")).collect()
}

/// The first of these states whose `height` is the greatest.
pub(crate) fn highest<T: PartialOrd>(states: impl Iterator<Item = usize>, height: impl Fn(usize) -> T) -> usize {
    states.reduce(|best, state| if height(state) > height(best) { state } else { best }).unwrap_or(0)
}
