//! A map whose copies share what they have in common, so that every point of a graph can have its own.

use std::sync::Arc;

const BITS: u32 = 3;
const WIDTH: usize = 1 << BITS;

#[derive(Clone, Debug)]
pub struct Trie<V>(Option<Arc<Node<V>>>);

#[derive(Clone, Debug)]
enum Node<V> {
    Leaf(u32, V),
    /// Chosen by the key's next bits, lowest first.
    Branch([Trie<V>; WIDTH]),
}

impl<V> Default for Trie<V> {
    fn default() -> Self {
        Self(None)
    }
}

fn slot(key: u32, level: u32) -> usize {
    (key >> (level * BITS)) as usize % WIDTH
}

impl<V: Clone> Trie<V> {
    pub fn get(&self, key: u32) -> Option<&V> {
        let (mut node, mut level) = (self.0.as_deref()?, 0);
        loop {
            match node {
                Node::Leaf(own, value) => return (*own == key).then_some(value),
                Node::Branch(children) => node = children[slot(key, level)].0.as_deref()?,
            }
            level += 1;
        }
    }

    pub fn insert(&mut self, key: u32, value: V) {
        self.insert_at(0, key, value);
    }

    fn insert_at(&mut self, level: u32, key: u32, value: V) {
        if let Some(&Node::Leaf(own, _)) = self.0.as_deref()
            && own != key
        {
            let mut children: [Self; WIDTH] = Default::default();
            children[slot(own, level)] = std::mem::take(self);
            self.0 = Some(Arc::new(Node::Branch(children)));
        }
        match self.0.as_mut().map(Arc::make_mut) {
            Some(Node::Branch(children)) => children[slot(key, level)].insert_at(level + 1, key, value),
            Some(Node::Leaf(_, own)) => *own = value,
            None => self.0 = Some(Arc::new(Node::Leaf(key, value))),
        }
    }

    /// Visits each key whose entry the two do not share, in time that grows with their number.
    pub fn for_each_difference(&self, other: &Self, visit: &mut impl FnMut(u32)) {
        self.differences(other, 0, visit);
    }

    fn differences(&self, other: &Self, level: u32, visit: &mut impl FnMut(u32)) {
        match (self.0.as_deref(), other.0.as_deref()) {
            _ if self.is_same(other) => {}
            (Some(Node::Leaf(key, _)), None) | (None, Some(Node::Leaf(key, _))) => visit(*key),
            (Some(Node::Leaf(key, _)), Some(Node::Leaf(same, _))) if key == same => visit(*key),
            _ => (0..WIDTH)
                .map(|at| (self.child(at, level), other.child(at, level)))
                .filter(|(own, others)| !own.is_same(others))
                .for_each(|(own, others)| own.differences(others, level + 1, visit)),
        }
    }

    /// The keys that both have, with `combine` of their values where these are not shared.
    pub fn intersect(&self, other: &Self, combine: &mut impl FnMut(&V, &V) -> V) -> Self {
        self.intersect_at(other, 0, combine)
    }

    fn intersect_at(&self, other: &Self, level: u32, combine: &mut impl FnMut(&V, &V) -> V) -> Self {
        let node = match (self.0.as_deref(), other.0.as_deref()) {
            _ if self.is_same(other) => return self.clone(),
            (None, _) | (_, None) => None,
            (Some(Node::Leaf(key, left)), Some(Node::Leaf(same, right))) => {
                (key == same).then(|| Node::Leaf(*key, combine(left, right)))
            }
            (Some(Node::Leaf(key, _)), Some(Node::Branch(children))) => {
                return self.intersect_at(&children[slot(*key, level)], level + 1, combine);
            }
            (Some(Node::Branch(children)), Some(Node::Leaf(key, _))) => {
                return children[slot(*key, level)].intersect_at(other, level + 1, combine);
            }
            (Some(Node::Branch(own)), Some(Node::Branch(others))) => {
                // Most children are shared, and are copied only once one turns out to differ.
                let mut children: Option<[Self; WIDTH]> = None;
                for at in (0..WIDTH).filter(|&at| !own[at].is_same(&others[at])) {
                    let both = own[at].intersect_at(&others[at], level + 1, combine);
                    if !both.is_same(&own[at]) {
                        children.get_or_insert_with(|| own.clone())[at] = both;
                    }
                }
                let Some(children) = children else { return self.clone() };
                children.iter().any(|child| child.0.is_some()).then_some(Node::Branch(children))
            }
        };
        Self(node.map(Arc::new))
    }

    fn is_same(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }

    /// A leaf stands for the branch that would hold it alone.
    fn child(&self, at: usize, level: u32) -> &Self {
        match self.0.as_deref() {
            Some(Node::Branch(children)) => &children[at],
            Some(Node::Leaf(key, _)) if slot(*key, level) == at => self,
            _ => &Self(None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_differs_only_where_it_was_written() {
        let mut first = Trie::default();
        (0..1000).for_each(|key| first.insert(key * 7, key));
        let mut second = first.clone();
        second.insert(70, 0);
        second.insert(71, 1);
        let mut keys = Vec::new();
        first.for_each_difference(&second, &mut |key| keys.push(key));
        assert_eq!(keys, [70, 71]);
        let both = first.intersect(&second, &mut |a, b| a + b + 1);
        assert_eq!([70, 71, 77].map(|key| both.get(key).copied()), [Some(11), None, Some(11)]);
    }
}
