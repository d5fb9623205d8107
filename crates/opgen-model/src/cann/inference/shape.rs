//! A `gert::Shape` whose rank may be a symbol.

use super::number::Number;

/// CANN's limit on a shape's rank.
const MOST_DIMS: usize = 25;

#[derive(Clone, PartialEq)]
pub(super) struct Shape {
    /// Its first dimensions, as a tensor or a list, and how many they are.
    head: Option<Dims>,
    length: Number,
    /// The dimensions after those. One that is `None` is not set, or not understood.
    tail: Vec<Option<Number>>,
    /// It is `None` for an output that nothing has touched.
    rank: Option<Number>,
}

/// A shape as an entry writes it.
#[derive(Clone, PartialEq)]
pub(super) enum Dims {
    Tensor(String),
    Braces(Vec<String>),
    Other(String),
}

impl Dims {
    pub fn text(&self) -> String {
        match self {
            Self::Tensor(text) | Self::Other(text) => text.clone(),
            Self::Braces(dims) => format!("{{{}}}", dims.join(", ")),
        }
    }
}

impl Shape {
    pub fn untouched() -> Self {
        Self { head: None, length: Number::constant(0), tail: Vec::new(), rank: None }
    }

    pub fn listed(tail: Vec<Option<Number>>) -> Self {
        Self { rank: Some(Number::constant(tail.len() as i64)), tail, ..Self::untouched() }
    }

    pub fn of(tensor: &str) -> Self {
        Self::whole(Dims::Tensor(tensor.to_owned()), Number::natural(format!("{tensor}.dim()")))
    }

    fn whole(head: Dims, length: Number) -> Self {
        Self { head: Some(head), rank: Some(length.clone()), length, tail: Vec::new() }
    }

    pub fn rank(&self) -> Option<&Number> {
        self.rank.as_ref()
    }

    pub fn elements(&self) -> Option<Number> {
        match (&self.head, self.rank()?.beyond(&self.length)?) {
            (Some(Dims::Tensor(tensor)), 0) => Some(Number::size(format!("{tensor}.numel()"))),
            _ => None,
        }
    }

    /// Finds an index in the tail. The error is how an entry writes it for the head, if one can.
    fn locate(&self, index: &Number) -> Result<usize, Option<String>> {
        match index.beyond(&self.length) {
            Some(after @ 0..) => usize::try_from(after).ok().filter(|at| *at < MOST_DIMS).ok_or(None),
            _ if index.as_constant().is_some_and(i64::is_negative) => Err(None),
            Some(from_end) => Err(Some(from_end.to_string())),
            None => {
                let is_in_head = self.rank().and_then(|rank| rank.beyond(&self.length)) == Some(0);
                Err((is_in_head && !index.is_size).then(|| index.to_string()))
            }
        }
    }

    pub fn get(&self, index: &Number) -> Option<Number> {
        match (self.locate(index), &self.head) {
            (Ok(at), _) => self.tail.get(at)?.clone(),
            (Err(at), Some(Dims::Tensor(tensor))) => Some(Number::size(format!("{tensor}.size({})", at?))),
            _ => None,
        }
    }

    /// What CANN does with an index past the end is not documented, so that leaves no shape.
    pub fn set(mut self, index: &Number, dim: Option<Number>) -> Option<Self> {
        match self.locate(index) {
            Ok(at) => {
                self.rank()?.beyond(index).is_none_or(|room| room > 0).then_some(())?;
                self.tail.resize(self.tail.len().max(at + 1), None);
                self.tail[at] = dim;
            }
            Err(at) => {
                let head = self.head?.text();
                self.head = Some(Dims::Other(format!("replace_dim({head}, {}, {})", at?, dim?)));
            }
        }
        Some(self)
    }

    pub fn append(mut self, dim: Option<Number>) -> Option<Self> {
        let end = self.rank.take().unwrap_or(Number::constant(0));
        self.locate(&end).ok()?;
        self.rank = Some(end.apply("+", &Number::constant(1))?);
        self.set(&end, dim)
    }

    pub fn with_rank(self, rank: Number) -> Self {
        match (rank.beyond(&self.length), &self.head) {
            (Some(from_end @ ..0), Some(head)) => {
                Self::whole(Dims::Other(format!("slice_dims({}, 0, {from_end})", head.text())), rank)
            }
            (None, Some(_)) => Self { rank: Some(rank), ..Self::untouched() },
            _ => Self { rank: Some(rank), ..self },
        }
    }

    /// Gives it what a loop sets as its first `count` dimensions.
    pub fn with_head(self, head: Dims, count: Number) -> Option<Self> {
        let is_blank = self.head.is_none() && self.tail.is_empty();
        (is_blank && self.rank()?.beyond(&count)? >= 0)
            .then(|| Self { rank: self.rank, ..Self::whole(head, count) })
    }

    /// Gives it the `count` dimensions that a loop appends.
    pub fn extended(self, more: Dims, count: Number) -> Option<Self> {
        let Some(rank) = self.rank().filter(|rank| rank.as_constant() != Some(0)) else {
            return Some(Self::whole(more, count));
        };
        let both = format!("concat_dims({}, {})", self.dims(&|_| false)?.text(), more.text());
        Some(Self::whole(Dims::Other(both), rank.apply("+", &count)?))
    }

    /// `holds` says whether a condition is known to be true, which may settle the rank.
    pub fn dims(&self, holds: &dyn Fn(&str) -> bool) -> Option<Dims> {
        let rank = self.rank()?;
        let is_rank = |count: &i64| self.head.is_none() && holds(&format!("{rank} == {count}"));
        let count = rank.beyond(&self.length).or(Some(self.tail.len() as i64).filter(is_rank))?;
        let tail = self.tail.get(..usize::try_from(count).ok()?)?;
        let tail =
            Dims::Braces(tail.iter().map(|dim| Some(dim.as_ref()?.to_string())).collect::<Option<_>>()?);
        Some(match &self.head {
            None => tail,
            Some(head) if count == 0 => head.clone(),
            Some(head) => Dims::Other(format!("concat_dims({}, {})", head.text(), tail.text())),
        })
    }
}
