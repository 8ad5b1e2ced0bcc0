//! Names the difference between two spellings that a volume took for one.

use respell_corpus::{Cause, Causes, Name};

use crate::keys::{self, Formula};

/// What a gate would have to see through to take `a` and `b` for one name.
pub fn of_respelling(a: &Name, b: &Name) -> Causes {
    let Some((a, b)) = a.as_str().zip(b.as_str()) else {
        return [Cause::Bytes].into();
    };
    let (visible_a, visible_b) = (keys::without_ignorables(a), keys::without_ignorables(b));
    // Case folding alone joins some of these, but a key that normalises first splits them again.
    if keys::documented(&visible_a) != keys::documented(&visible_b) {
        let joined = keys::shipped(a) == keys::shipped(b);
        // The shipped key's only other addition is HFS+'s Georgian case pairs.
        let added = if keys::shipped(a).contains('\u{345}') { Cause::MarkOrder } else { Cause::Case };
        return [if joined { added } else { Cause::Alias }].into();
    }
    let formulas: [(Formula, &[Cause]); 4] = [
        (str::to_owned, &[]),
        (keys::casefold, &[Cause::Case]),
        (keys::uppercase, &[Cause::Case]),
        (keys::nfkd, &[Cause::UnicodeForm]),
    ];
    let simplest = formulas.into_iter().find(|(formula, _)| formula(&visible_a) == formula(&visible_b));
    let (formula, found) = simplest.unwrap_or((keys::documented, &[Cause::Case, Cause::UnicodeForm]));
    let mut causes = Causes(found.iter().copied().collect());
    causes.add_if(formula(a) != formula(b), Cause::Ignorable);
    causes
}

/// The same on one volume. One that keeps case can take `\u{17f}` for `s` only as a compatibility form.
pub fn on_volume(a: &Name, b: &Name, one_name: impl Fn(&Name, &Name) -> bool) -> Causes {
    let mut causes = of_respelling(a, b);
    let forms = [a, b].map(|name| name.as_str().map(|text| keys::nfkd(&keys::without_ignorables(text))));
    if causes.0.contains(&Cause::Case) && forms[0] == forms[1] && !one_name(&"a".into(), &"A".into()) {
        causes.0.remove(&Cause::Case);
        causes.0.insert(Cause::UnicodeForm);
    }
    causes
}

#[cfg(test)]
mod tests {
    #[test]
    fn case_is_no_cause_on_a_volume_that_keeps_it() {
        let cause = |folds| super::on_volume(&"s".into(), &"\u{17f}".into(), move |_, _| folds).to_string();
        assert_eq!([cause(true), cause(false)], ["case", "unicode-form"]);
    }

    #[test]
    fn each_difference_is_named() {
        for (a, b, causes) in [
            (".env", ".ENV", "case"),
            ("ss", r"\u{df}", "case"),
            ("i", r"\u{131}", "case"),
            (r"\u{10a0}", r"\u{10d0}", "case"),
            (r"\u{e9}", r"e\u{301}", "unicode-form"),
            (r"\u{c9}", r"e\u{301}", "case+unicode-form"),
            (".env", r".e\u{200d}nv", "ignorable"),
            (".env", r".E\u{200d}NV", "case+ignorable"),
            (r"\u{3b1}\u{345}\u{301}", r"\u{3b1}\u{3b9}\u{301}", "mark-order"),
            (r"\u{3b1}\u{301}\u{345}", r"\u{3b1}\u{3b9}\u{301}", "mark-order"),
            (".env", "ENV~1", "alias"),
            (".env", ".env.", "alias"),
            (r"x\xff", r"X\xff", "bytes"),
        ] {
            let found = super::of_respelling(&a.parse().unwrap(), &b.parse().unwrap());
            assert_eq!(found.to_string(), causes, "{a} and {b}");
        }
    }
}
