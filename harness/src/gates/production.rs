//! The gate of `respell-gate`.

use std::path::Path;

use respell_corpus as case;
use respell_gate::{Context, LoadError};
use respell_probes::case::LiveTree;

use super::convert::table_to_case;
use super::{Access, Gate, GateError, Grant, Hello, Verdict};

/// The production gate, as one gate under test among others.
#[derive(Default)]
pub struct Production(Option<respell_gate::Gate>);

fn load(grant: &Grant) -> Result<respell_gate::Gate, LoadError> {
    let context = Context::new(&grant.cwd).search_path(grant.search_path.clone()).for_another_process();
    respell_gate::Gate::load(&grant.layers, &if grant.patterns { context } else { context.literal() })
}

impl Gate for Production {
    fn hello(&self) -> Hello {
        Hello::built_in("respell")
    }

    fn grant(&mut self, grant: &Grant) -> Result<bool, GateError> {
        self.0 = None;
        self.0 = Some(load(grant)?);
        Ok(true)
    }

    fn check(&mut self, access: Access, path: &Path) -> Result<Verdict, GateError> {
        let access = match access {
            Access::Read => respell_gate::Access::Read,
            Access::Write => respell_gate::Access::Write,
            Access::Move => respell_gate::Access::Move,
            Access::Exec => respell_gate::Access::Exec,
        };
        let verdict = self.0.as_ref().ok_or("no grant is loaded")?.check(access, path);
        Ok(verdict.map_or_else(|refusal| Verdict::Deny(refusal.to_string()), |()| Verdict::Allow))
    }
}

/// The one layer that the production gate meets a setting's grant into, in the case's own paths.
pub(crate) fn met_table(tree: &LiveTree, setting: &case::Setting) -> Result<case::Layer, LoadError> {
    Ok(table_to_case(tree, load(&Grant::at(tree, setting))?.table()))
}
