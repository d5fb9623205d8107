//! Finds every path through some code, by running it again for each answer to each question that it asks.

use std::cell::Cell;

pub(super) type Step<T> = Result<T, Stop>;

const MOST_STEPS: usize = 1 << 20;
const MOST_QUESTIONS: usize = 128;

/// Why a run does not go on.
pub(super) enum Stop {
    /// It needs an answer that it was not given. The condition has no text if an entry cannot write it.
    Ask(Option<String>),
    /// It met code that may do anything.
    Lost,
}

#[derive(Default)]
pub(super) struct Budget(Cell<usize>);

pub(super) enum Paths<T> {
    /// The function refuses the call.
    Refused,
    Done(T),
    Fork(Option<String>, Box<[Paths<T>; 2]>),
}

impl Budget {
    pub fn spend(&self) -> Step<()> {
        self.0.update(|spent| spent + 1);
        if self.0.get() < MOST_STEPS { Ok(()) } else { Err(Stop::Lost) }
    }
}

/// `code` takes the answers that it is to use, last first, and gives `None` where it refuses the call.
pub(super) fn explore<T>(choices: Vec<bool>, code: &dyn Fn(Vec<bool>) -> Step<Option<T>>) -> Step<Paths<T>> {
    let condition = match code(choices.clone()) {
        Ok(result) => return Ok(result.map_or(Paths::Refused, Paths::Done)),
        Err(Stop::Ask(condition)) if choices.len() < MOST_QUESTIONS => condition,
        Err(_) => return Err(Stop::Lost),
    };
    let after = |answer: bool| explore([&[answer], &choices[..]].concat(), code);
    // An entry needs no condition for a call that is refused.
    Ok(match [after(true)?, after(false)?] {
        [Paths::Refused, only] | [only, Paths::Refused] => only,
        both => Paths::Fork(condition, Box::new(both)),
    })
}

impl<T> Paths<T> {
    /// Makes one value of what `part` gives for each path. `join` takes a condition, and the two values that it chooses from.
    pub fn merge<V: PartialEq>(
        &self,
        part: &dyn Fn(&T) -> Option<V>,
        join: &dyn Fn(&str, V, V) -> Option<V>,
    ) -> Option<V> {
        match self {
            Self::Refused => None,
            Self::Done(result) => part(result),
            Self::Fork(condition, both) => match (both[0].merge(part, join)?, both[1].merge(part, join)?) {
                (then, otherwise) if then == otherwise => Some(then),
                (then, otherwise) => join(condition.as_ref()?, then, otherwise),
            },
        }
    }
}
