//! A JSON object or list that keeps its text, so that a hand-kept file's order and white space survive
//! edits. Removing an item exactly undoes inserting it, and neither walks over the other items.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::mem;
use std::ops::{Index, IndexMut, Range};

use super::json::{self, Malformed, Name, Outline, quoted};

/// Stands for one item, whatever is inserted or removed around it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ItemId(usize);

#[derive(Clone)]
pub struct Container<V> {
    /// The text in front, with the opening bracket.
    before: String,
    /// The white space after the last item.
    padding: String,
    /// The closing bracket, and the text behind.
    after: String,
    /// They are linked in the order of the text. Removed items stay here, with no link to them.
    items: Vec<Item<V>>,
    first: Option<ItemId>,
    last: Option<ItemId>,
    count: usize,
    /// The items of each name, in the order of the text.
    by_name: BTreeMap<String, Vec<ItemId>>,
    /// How many items sort before the one in front of them. It is zero if the items are sorted.
    descents: usize,
}

#[derive(Clone)]
pub struct Item<V> {
    /// The comma and the white space in front.
    lead: String,
    pub name: String,
    /// The name as the file spells it.
    written: String,
    /// Where it was read from, between its quotes.
    range: Range<usize>,
    /// All that follows the name.
    pub value: V,
    previous: Option<ItemId>,
    next: Option<ItemId>,
}

impl<V> Item<V> {
    pub fn placed(&self) -> Name {
        Name { text: self.name.clone(), range: self.range.clone() }
    }
}

/// Nothing follows a string in a list, so each value is empty.
pub type Strings = Container<&'static str>;

impl<V> Container<V> {
    /// `extent` is the text to keep, in which `outline` lies.
    pub fn read(
        text: &str,
        extent: Range<usize>,
        outline: &Outline,
        value: impl Fn(&json::Item) -> Result<V, Malformed>,
    ) -> Result<Self, Malformed> {
        let Range { mut start, end } = outline.inside;
        let mut container = Self::empty(&text[extent.start..start], &text[end..extent.end]);
        for item in &outline.items {
            let (lead, written) = (&text[start..item.name_at.start], &text[item.name_at.clone()]);
            let id = container.link(None, lead.to_owned(), &item.name, written.to_owned(), value(item)?);
            container[id].range = item.name_at.start + 1..item.name_at.end - 1;
            start = item.value.end;
        }
        container.pad(&text[start..end]);
        Ok(container)
    }

    /// `before` and `after` hold the brackets.
    pub fn empty(before: &str, after: &str) -> Self {
        Self {
            before: before.to_owned(),
            padding: String::new(),
            after: after.to_owned(),
            items: Vec::new(),
            first: None,
            last: None,
            count: 0,
            by_name: BTreeMap::new(),
            descents: 0,
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = ItemId> {
        std::iter::successors(self.first, |&id| self[id].next)
    }

    pub fn names(&self) -> Vec<&str> {
        self.ids().map(|id| self[id].name.as_str()).collect()
    }

    pub fn last(&self) -> Option<ItemId> {
        self.last
    }

    /// If a key is repeated, this finds the last, as Python does.
    pub fn find(&self, name: &str) -> Option<ItemId> {
        self.by_name.get(name)?.last().copied()
    }

    /// The item in front of a place. A place is given by the item behind it, and `None` is the end.
    pub fn in_front_of(&self, place: Option<ItemId>) -> Option<ItemId> {
        place.map_or(self.last, |next| self[next].previous)
    }

    /// Finds the place for `name`: its sorted position if the items are sorted, or else after the first of `neighbours`
    /// that is here. In that case it never goes last, where it would add a comma to another item's line.
    pub fn place<'a>(&self, name: &str, mut neighbours: impl Iterator<Item = &'a str>) -> Option<ItemId> {
        if self.count > 2 && self.descents == 0 {
            return self.by_name.range(name.to_owned()..).next().map(|(_, ids)| ids[0]);
        }
        neighbours.find_map(|other| self.find(other)).and_then(|id| self[id].next).or(self.last)
    }

    /// `name` must not be here yet. `indent` is one step of the file's indentation.
    pub fn insert(&mut self, place: Option<ItemId>, name: &str, value: V, indent: &str) -> ItemId {
        let separator = place.or(self.last).map(|near| format!(",{}", self.gap(near)));
        let lead = match (place, separator) {
            (Some(next), Some(separator)) => mem::replace(&mut self[next].lead, separator),
            (None, Some(separator)) => separator,
            (_, None) if self.padding.contains('\n') => [&self.padding, indent].concat(),
            (_, None) => String::new(),
        };
        self.link(place, lead, name, quoted(name), value)
    }

    pub fn remove(&mut self, id: ItemId) {
        if let Some(next) = self[id].next {
            self[next].lead = mem::take(&mut self[id].lead);
        }
        self.detach(id);
    }

    pub fn rename(&mut self, id: ItemId, name: &str) {
        self.detach(id);
        (self[id].name, self[id].written) = (name.to_owned(), quoted(name));
        self.attach(id);
    }

    /// The white space that follows a comma near this item.
    pub fn gap(&self, near: ItemId) -> &str {
        let item = &self[near];
        let lead = &item.next.filter(|_| item.previous.is_none()).map_or(item, |second| &self[second]).lead;
        match &lead[lead.trim_end().len()..] {
            "" if self.count == 1 => " ",
            gap => gap,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Whether nothing at all stands between the brackets.
    pub fn is_shut(&self) -> bool {
        self.is_empty() && self.padding.is_empty()
    }

    /// Whether it is the only member of what was read with it.
    pub fn is_alone(&self) -> bool {
        !self.before.contains(',') && !self.after.contains(',')
    }

    /// Replaces the white space in front of the closing bracket.
    pub fn pad(&mut self, space: &str) {
        space.clone_into(&mut self.padding);
    }

    fn link(&mut self, next: Option<ItemId>, lead: String, name: &str, written: String, value: V) -> ItemId {
        let (id, previous) = (ItemId(self.items.len()), self.in_front_of(next));
        self.items.push(Item { lead, name: name.to_owned(), written, range: 0..0, value, previous, next });
        self.attach(id);
        id
    }

    /// Puts an item between the two that it points at.
    fn attach(&mut self, id: ItemId) {
        let Item { previous, next, .. } = self[id];
        self.descents -= self.descent(previous, next);
        self.join(previous, Some(id));
        self.join(Some(id), next);
        self.count += 1;
        let name = self[id].name.clone();
        self.by_name.entry(name).or_default().push(id);
    }

    fn detach(&mut self, id: ItemId) {
        let Item { previous, next, .. } = self[id];
        self.descents -= self.descent(previous, Some(id)) + self.descent(Some(id), next);
        self.join(previous, next);
        self.count -= 1;
        if let Some((name, mut ids)) = self.by_name.remove_entry(&self.items[id.0].name) {
            ids.retain(|&other| other != id);
            self.by_name.extend((!ids.is_empty()).then_some((name, ids)));
        }
    }

    fn join(&mut self, previous: Option<ItemId>, next: Option<ItemId>) {
        *previous.map_or(&mut self.first, |id| &mut self.items[id.0].next) = next;
        *next.map_or(&mut self.last, |id| &mut self.items[id.0].previous) = previous;
        self.descents += self.descent(previous, next);
    }

    fn descent(&self, previous: Option<ItemId>, next: Option<ItemId>) -> usize {
        previous.zip(next).is_some_and(|(previous, next)| self[previous].name > self[next].name).into()
    }
}

impl Strings {
    /// The list that starts at `start`, with all that follows the key of the `member` that holds it.
    pub fn of_member(text: &str, member: &json::Item, start: usize) -> Result<Self, Malformed> {
        let extent = member.name_at.end..member.value.end;
        Self::read(text, extent, &Outline::strings(text, start)?, |_| Ok(""))
    }

    /// Makes a list of `names` that is laid out as this one is.
    pub fn imitate(&self, names: &[String]) -> Self {
        let mut list = Self::empty(&self.before, &self.after);
        list.pad(&self.padding);
        let (mut lead, gap) = match self.first {
            Some(first) => (self[first].lead.clone(), self.gap(first)),
            None => (self.padding.clone(), " "),
        };
        for name in names {
            list.link(None, mem::replace(&mut lead, format!(",{gap}")), name, quoted(name), "");
        }
        list
    }
}

impl<V> Index<ItemId> for Container<V> {
    type Output = Item<V>;

    fn index(&self, id: ItemId) -> &Item<V> {
        &self.items[id.0]
    }
}

impl<V> IndexMut<ItemId> for Container<V> {
    fn index_mut(&mut self, id: ItemId) -> &mut Item<V> {
        &mut self.items[id.0]
    }
}

impl<V: Display> Display for Container<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.before)?;
        for Item { lead, written, value, .. } in self.ids().map(|id| &self[id]) {
            write!(f, "{lead}{written}{value}")?;
        }
        write!(f, "{}{}", self.padding, self.after)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(text: &str) -> Strings {
        let list =
            Outline::strings(text, 0).and_then(|list| Strings::read(text, 0..text.len(), &list, |_| Ok("")));
        list.unwrap_or_else(|fault| panic!("{}: {text}", fault.message))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn edits_leave_what_a_fresh_reading_finds_and_can_be_undone(
            start in prop::sample::select(&["[]", "[\n]", r#"["b" ,"d",  "f"]"#, "[\n\t\"f\",\n\t\"b\", \"f\"\n]"][..]),
            names in prop::collection::vec("[a-h]{2}", 0..8),
        ) {
            let (mut list, mut added) = (read(start), Vec::new());
            for name in &names {
                prop_assume!(list.find(name).is_none());
                added.push(list.insert(list.place(name, ["b"].into_iter()), name, "", "  "));
                let text = list.to_string();
                prop_assert_eq!(serde_json::from_str::<Vec<&str>>(&text).unwrap(), list.names());
                prop_assert_eq!(list.descents, read(&text).descents);
            }
            prop_assert!(list.names().is_sorted() || !start.starts_with("[\"b"));
            added.into_iter().rev().for_each(|id| list.remove(id));
            prop_assert_eq!((list.to_string(), list.descents), (start.to_owned(), read(start).descents));
        }
    }
}
