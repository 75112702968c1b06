//! Gives each web of a private buffer a buffer of its own. A web is a set of loops that pass values to each other through
//! it. The versions and parts of a loop seldom do, and storage that they shared would have to span the whole loop.

use rustc_hash::FxHashMap;

use super::Planner;
use crate::opt::polyhedral::model::{BufferId, Nest, Site, Statement, Tree, for_each_statement, sites};

impl Planner<'_, '_> {
    pub(super) fn rename_webs(&mut self, trees: &mut [Tree], outputs: &[BufferId]) {
        let (all, mut users) = (sites(trees), FxHashMap::<BufferId, Vec<usize>>::default());
        for (place, site) in all.iter().enumerate() {
            for access in site.statement.accesses().filter(|access| self.model.is_private(access)) {
                let places = users.entry(access.buffer).or_default();
                places.extend((places.last() != Some(&place)).then_some(place));
            }
        }
        let mut renamed = FxHashMap::default();
        for buffer in self.model.buffers.ids().filter(|buffer| !outputs.contains(buffer)) {
            let Some(places) = users.get(&buffer) else { continue };
            for web in self.webs(buffer, &all, places).into_iter().skip(1) {
                let twin = self.model.buffers.push(self.model.buffers[buffer].clone());
                renamed.extend(web.into_iter().map(|user| ((places[user], buffer), twin)));
            }
        }
        drop(all);
        let mut place = 0;
        for_each_statement(trees, &mut |statement| {
            for access in statement.accesses_mut() {
                access.buffer = renamed.get(&(place, access.buffer)).copied().unwrap_or(access.buffer);
            }
            place += 1;
        });
    }

    /// The members of a web are places in `places`.
    fn webs(&self, buffer: BufferId, all: &[Site], places: &[usize]) -> Vec<Vec<usize>> {
        let home = |user: usize| all[places[user]].loops.last().map(|&nest| std::ptr::from_ref::<Nest>(nest));
        let flows = |writer: &Statement, user: &Statement| {
            let mut pairs =
                user.accesses().filter_map(|access| self.gate().same_cell(writer, &writer.write, user, access));
            writer.write.buffer == buffer && pairs.any(|pairs| pairs.may_exist())
        };
        // A statement joins all the webs that it meets. Those of one loop stay together without a question.
        let mut webs: Vec<Vec<usize>> = Vec::new();
        for user in 0..places.len() {
            let own = all[places[user]].statement;
            let meets = |web: &mut Vec<usize>| {
                web.iter().any(|&other| home(other) == home(user))
                    || web
                        .iter()
                        .map(|&other| all[places[other]].statement)
                        .any(|other| flows(other, own) || flows(own, other))
            };
            let joined = webs.extract_if(.., meets).flatten().chain([user]).collect();
            webs.push(joined);
        }
        webs.sort_unstable();
        webs
    }
}
