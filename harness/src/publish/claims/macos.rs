//! Checks on the answers that only macOS gives to a trial.

use respell_corpus::pairs::Pair;
use respell_corpus::sweep::{Replies, Reply};
use respell_reports::survey::Reading;

use super::{as_claimed, refuted};

pub fn getpath(seen: &Replies) -> Option<Reading> {
    Some(match seen.system.getpath.as_ref()? {
        given if *given == seen.stored => as_claimed(),
        given => refuted(&seen.stored, given, "are the stored name and what F_GETPATH gave"),
    })
}

pub fn pathconf(seen: &Replies, pair: &Pair, expected: &str) -> Option<Reading> {
    Some(match seen.system.case_sensitive.as_ref()? {
        given if given == expected => as_claimed(),
        given => refuted(&pair.a, &pair.b, format!("get {given} from pathconf, one made and one asked")),
    })
}

/// A rule whose control was refused has measured nothing, and leaves the pair unanswered.
pub fn seatbelt(seen: &Replies, pair: &Pair, expected: &Reply) -> Option<Reading> {
    let replies = &seen.system.seatbelt;
    match replies.iter().find(|(_, reply)| *reply != expected && !matches!(reply, Reply::Error(_))) {
        Some((rule, _)) => {
            let found = if *expected == Reply::Same { "two names" } else { "one name" };
            Some(refuted(&pair.a, &pair.b, format!("are {found} to Seatbelt ({rule})")))
        }
        None => (!replies.is_empty() && replies.values().all(|reply| reply == expected)).then(as_claimed),
    }
}

#[cfg(test)]
mod tests {
    use respell_corpus::pairs;
    use respell_reports::survey::Verdict::{Confirmed, Refuted};

    use super::*;

    /// A stored trial of `.env` and `.ENV`, with these further fields.
    fn seen(fields: &str) -> Replies {
        let line = format!(r#"{{"warm":"same","primed":"same","create":"same","stored":".env"{fields}}}"#);
        serde_json::from_str(&line).unwrap()
    }

    #[test]
    fn an_answer_confirms_or_refutes_and_its_absence_does_neither() {
        let pair = pairs::get("env-case").unwrap();
        let verdicts = |fields| {
            let seen = seen(fields);
            [getpath(&seen), pathconf(&seen, pair, "0"), seatbelt(&seen, pair, &Reply::Same)]
                .map(|reading| reading.map(|reading| reading.verdict))
        };
        let right = r#","getpath":".env","case_sensitive":"0","seatbelt":{"a":"same","b":"same"}"#;
        let wrong = r#","getpath":".ENV","case_sensitive":"1","seatbelt":{"a":"same","b":"distinct"}"#;
        assert_eq!(verdicts(right), [Some(Confirmed); 3]);
        assert_eq!(verdicts(wrong), [Some(Refuted); 3]);
        assert_eq!(verdicts(""), [None; 3]);
        assert_eq!(verdicts(r#","seatbelt":{"a":"same","b":"control-refused"}"#), [None; 3]);
    }
}
