//! The nesting as a picture: each identity a box, one level above the highest that it holds.

use maud::{Markup, html};

use crate::survey::Survey;
use crate::text::inert;

const BOX_WIDTH: usize = 164;
const LEAST_SPACE: usize = 16;
const LINE: usize = 17;
const GAP: usize = 56;

/// A box, or the slot through which a line crosses a level, so that it passes behind no box.
#[derive(Clone, Copy, Default)]
struct Node {
    level: usize,
    /// How many volumes it lists. A slot has none.
    lines: usize,
    middle: usize,
    top: usize,
    bottom: usize,
}

impl Node {
    fn width(&self) -> usize {
        if self.lines == 0 { 0 } else { BOX_WIDTH }
    }
}

struct Layout {
    /// The identities, and then the slots.
    nodes: Vec<Node>,
    /// For each line, the nodes that it goes through from the top down.
    routes: Vec<Vec<usize>>,
    levels: Vec<Vec<usize>>,
}

pub fn diagram(survey: &Survey) -> Markup {
    let mut layout = Layout::of(survey);
    let (width, height) = (layout.place_across(), layout.place_down());
    html! {
        svg.nesting viewBox={ "0 0 " (width) " " (height) } width=(width) role="group"
            aria-label="The volumes' identities, the coarsest at the top" {
            @for route in &layout.routes {
                path d=(layout.path(route)) {
                    @if let Some((a, b)) = &survey.identities[route[0]].beyond[route[route.len() - 1]] {
                        title { (a) " and " (b) }
                    }
                }
            }
            @for (number, (identity, node)) in survey.identities.iter().zip(&layout.nodes).enumerate() {
                a href={ "#identity-" (number) } {
                    rect x=(node.middle - BOX_WIDTH / 2) y=(node.top) width=(BOX_WIDTH)
                        height=(node.bottom - node.top) rx="6" {}
                    @let above = (node.top + node.bottom - (node.lines + 1) * LINE) / 2;
                    @for (line, id) in identity.volumes.iter().enumerate() {
                        text x=(node.middle) y=(above + (line + 1) * LINE + 4) { (inert(id)) }
                    }
                }
            }
        }
    }
}

impl Layout {
    fn of(survey: &Survey) -> Self {
        let mut nodes: Vec<Node> = Vec::new();
        for (outer, identity) in survey.identities.iter().enumerate() {
            let level = survey.just_within(outer).map(|inner| nodes[inner].level + 1).max().unwrap_or(0);
            nodes.push(Node { level, lines: identity.volumes.len(), ..Node::default() });
        }
        let mut routes = Vec::new();
        for outer in 0..survey.identities.len() {
            for inner in survey.just_within(outer) {
                let (first_slot, crossed) = (nodes.len(), nodes[inner].level + 1..nodes[outer].level);
                nodes.extend(crossed.rev().map(|level| Node { level, ..Node::default() }));
                routes.push([outer].into_iter().chain(first_slot..nodes.len()).chain([inner]).collect());
            }
        }
        let mut levels = vec![Vec::new(); nodes.iter().map(|node| node.level + 1).max().unwrap_or(0)];
        nodes.iter().enumerate().for_each(|(number, node)| levels[node.level].push(number));
        Self { nodes, routes, levels }
    }

    /// Orders each level by where its nodes' lines go down to, and gives the width of the whole.
    fn place_across(&mut self) -> usize {
        let Self { nodes, routes, levels } = self;
        let taken =
            |nodes: &[Node], level: &[usize]| level.iter().map(|&it| nodes[it].width()).sum::<usize>();
        let width =
            levels.iter().map(|level| taken(nodes, level) + LEAST_SPACE * level.len()).max().unwrap_or(0);
        for level in levels {
            level.sort_by_cached_key(|&node| {
                let steps = routes.iter().flat_map(|route| route.windows(2)).filter(|step| step[0] == node);
                let below: Vec<_> = steps.map(|step| nodes[step[1]].middle).collect();
                below.iter().sum::<usize>() / below.len().max(1)
            });
            let space = (width - taken(nodes, level)) / level.len();
            let mut left = space / 2;
            for &node in level.iter() {
                nodes[node].middle = left + nodes[node].width() / 2;
                left += nodes[node].width() + space;
            }
        }
        width
    }

    /// Makes each level as high as its fullest box, and gives the height of the whole.
    fn place_down(&mut self) -> usize {
        let mut top = 2;
        for level in self.levels.iter().rev() {
            let bottom = top + LINE * (1 + level.iter().map(|&it| self.nodes[it].lines).max().unwrap_or(0));
            level.iter().for_each(|&it| self.nodes[it] = Node { top, bottom, ..self.nodes[it] });
            top = bottom + GAP;
        }
        top.saturating_sub(GAP) + 2
    }

    fn path(&self, route: &[usize]) -> String {
        let start = self.nodes[route[0]];
        let step = |step: &[usize]| {
            let (above, below) = (self.nodes[step[0]], self.nodes[step[1]]);
            let (from, to, half) = (above.middle, below.middle, (above.bottom + below.top) / 2);
            format!("V{}C{from} {half} {to} {half} {to} {}", above.bottom, below.top)
        };
        format!("M{} {}{}", start.middle, start.bottom, route.windows(2).map(step).collect::<String>())
    }
}
