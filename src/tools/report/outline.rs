//! The functions and loops of the source as it is written, and a guess at where its time goes.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use crate::analysis::calls::CallGraph;
use crate::base::diagnostic::{Lines, Span};
use crate::base::index::IdVec;
use crate::base::semantics::{FunctionId, Position};
use crate::front::source::Source;
use crate::front::syntax::{self, Token};
use crate::ir::peg::{Function, Loop, Program, Role, Stmt};

/// What a loop is taken to run, unless it is known to run less.
const USUAL_TRIPS: f64 = 100.0;
/// A loop is hot where it is thought to run at least this share of the iterations of the busiest one.
const HOT: f64 = 0.05;
/// A loop that is repeated along with the busiest counts so many times, since one dimension may be as long as two.
const REPEATED: f64 = 10.0;

pub struct Outline {
    /// The text of all files, as a `Position` counts its lines.
    pub lines: Vec<String>,
    /// By the place of their names.
    pub functions: Vec<(Position, String)>,
    /// In the order of the source.
    pub loops: Vec<WrittenLoop>,
    semicolons: Vec<Position>,
}

#[derive(Clone)]
pub struct WrittenLoop {
    /// From its keyword to its closing brace. An assignment to a whole array is a loop too, as is a swap of two.
    pub extent: RangeInclusive<Position>,
    /// The brace that opens its body, or the semicolon that ends it.
    pub brace: Position,
    /// Its counter, or `while`.
    pub name: String,
    pub is_innermost: bool,
    /// Where they are constant.
    pub trips: Option<u64>,
    /// Whether it is likely to take much of the time. `None` where nothing reaches it.
    pub heat: Option<bool>,
}

impl WrittenLoop {
    pub fn position(&self) -> Position {
        *self.extent.start()
    }

    pub fn lines(&self) -> RangeInclusive<u32> {
        self.extent.start().line..=self.extent.end().line
    }

    pub fn is_hot(&self) -> bool {
        self.heat == Some(true)
    }
}

impl Outline {
    /// It goes by the tokens, so that it also has what the checker leaves out or repeats.
    pub fn new(source: &Source) -> Outline {
        let lines = source.lines();
        let text = lines.join("\n");
        let (tokens, places) = (syntax::tokens(&text), Lines::new(text.as_bytes()));
        let mut outline = Outline { lines, functions: Vec::new(), loops: Vec::new(), semicolons: Vec::new() };
        let partners = closing_braces(&tokens);
        let place = |at: usize| places.position(tokens[at].1.start);
        for (at, pair) in tokens.windows(2).enumerate() {
            let next = pair[1].1.of(&text);
            match pair[0].0 {
                Token::Semicolon => outline.semicolons.push(place(at)),
                Token::Fn => outline.functions.push((place(at + 1), next.into())),
                keyword @ (Token::For | Token::While) if let Some(open) = body(&tokens, &partners, at) => {
                    if let Some(outer) = outline.loops.last_mut().filter(|last| last.extent.contains(&place(at))) {
                        outer.is_innermost = false;
                    }
                    let name = if keyword == Token::For { next } else { "while" }.into();
                    let (extent, brace) = (place(at)..=place(partners[&open]), place(open));
                    outline.loops.push(WrittenLoop {
                        extent,
                        brace,
                        name,
                        is_innermost: true,
                        trips: None,
                        heat: None,
                    });
                }
                _ => {}
            }
        }
        outline
    }

    /// The first line and the name of the function in which `line` stands.
    pub fn function_at(&self, line: u32) -> Option<(u32, &str)> {
        self.function_around(Position { line, column: u32::MAX })
    }

    pub fn function_around(&self, position: Position) -> Option<(u32, &str)> {
        let earlier = &self.functions[..self.functions.partition_point(|&(start, _)| start <= position)];
        earlier.last().map(|(start, name)| (start.line, &**name))
    }

    /// The place among `loops` of the one whose keyword stands there.
    pub fn number_of(&self, position: Position) -> Option<usize> {
        self.loops.binary_search_by_key(&position, WrittenLoop::position).ok()
    }

    pub fn loops_starting_on(&self, line: u32) -> &[WrittenLoop] {
        let [first, end] = [line, line + 1].map(|line| self.loops.partition_point(|it| it.position().line < line));
        &self.loops[first..end]
    }

    /// The loops that start on a line, or else the innermost one around it.
    pub fn loops_at(&self, line: u32) -> &[WrittenLoop] {
        let (starting, start) = (self.loops_starting_on(line), self.function_at(line).map_or(0, |(start, _)| start));
        let earlier = self.loops[..self.loops.partition_point(|it| it.position().line < line)].iter().rev();
        let around = earlier.take_while(|it| it.position().line >= start).find(|it| it.lines().contains(&line));
        around.filter(|_| starting.is_empty()).map_or(starting, std::slice::from_ref)
    }

    /// The loop itself, and those inside it.
    pub fn nest(&self, outer: &WrittenLoop) -> &[WrittenLoop] {
        let from = &self.loops[self.loops.partition_point(|it| it.position() < outer.position())..];
        &from[..from.partition_point(|it| outer.extent.contains(&it.position()))]
    }

    /// The name or the operator that starts there.
    pub fn word_at(&self, Position { line, column }: Position) -> String {
        let text = self.lines.get((line as usize).wrapping_sub(1)).map_or("", String::as_str);
        let rest = || text.chars().skip((column as usize).saturating_sub(1));
        let name: String = rest().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
        if name.is_empty() { rest().take(1).collect() } else { name }
    }

    /// Adds the loops that statements stand for.
    fn add_implied(&mut self, program: &Program) {
        let all = program.functions.values().flat_map(|function| function.graph.loops.values());
        let implied: BTreeSet<Position> =
            all.map(|info| info.source.position).filter(|&at| self.number_of(at).is_none()).collect();
        for position in implied {
            let Some(&end) = self.semicolons.get(self.semicolons.partition_point(|&at| at < position)) else {
                continue;
            };
            let word = self.word_at(position);
            let name = if word == "swap" { word } else { format!("{word} =") };
            self.loops.push(WrittenLoop {
                extent: position..=end,
                brace: end,
                name,
                is_innermost: true,
                trips: None,
                heat: None,
            });
        }
        self.loops.sort_by_key(WrittenLoop::position);
    }

    /// Gives the loops their trips and their heat. No stage has changed the program.
    pub fn weigh(&mut self, program: &Program) {
        self.add_implied(program);
        let (graph, functions) = (CallGraph::of(program), &program.functions);
        let order = graph.callees_first();
        let rounds = |id: FunctionId| if graph.is_recursive[id] { USUAL_TRIPS } else { 1.0 };
        // The iterations of the busiest loop in one call.
        let mut busiest: IdVec<FunctionId, f64> = functions.ids().map(|_| 0.0).collect();
        for &id in &order {
            busiest[id] = most_iterations(&functions[id], &functions[id].body, rounds(id), &busiest);
        }
        // How often each function is called for one iteration of that loop, and whether along with it.
        let mut calls: IdVec<FunctionId, (f64, bool)> = functions.ids().map(|_| (0.0, false)).collect();
        for &id in order.iter().rev() {
            let function = &functions[id];
            if calls[id].0 == 0.0 || function.role == Role::Entry {
                calls[id].0 = calls[id].0.max(1.0 / busiest[id].max(1.0));
            }
            let (entries, is_inside) = (calls[id].0 * rounds(id), calls[id].1);
            let mut is_main_nest = false;
            visit(function, &function.body, entries, &mut |stmt, runs| match stmt {
                Stmt::Call(call) => {
                    let (most, is_repeated) = &mut calls[call.function];
                    *most = most.max(runs);
                    *is_repeated |= is_inside || is_main_nest && runs > entries;
                }
                Stmt::Loop(repeat) => {
                    let info = &function.graph.loops[repeat.id];
                    if info.parent.is_none() {
                        is_main_nest = most_iterations(function, std::slice::from_ref(stmt), entries, &busiest) > 0.5;
                    }
                    if let Some(number) = self.number_of(info.source.position) {
                        let (written, factor) =
                            (&mut self.loops[number], if is_inside || is_main_nest { REPEATED } else { 1.0 });
                        written.trips = trips(function, repeat);
                        written.heat = Some(written.is_hot() || runs * factor >= HOT);
                    }
                }
                _ => {}
            });
        }
    }
}

fn most_iterations(function: &Function, block: &[Stmt], entries: f64, busiest: &IdVec<FunctionId, f64>) -> f64 {
    let mut most = 0f64;
    visit(function, block, entries, &mut |stmt, runs| match stmt {
        Stmt::Call(call) => most = most.max(runs * busiest[call.function]),
        Stmt::Loop(_) => most = most.max(runs),
        _ => {}
    });
    most.min(f64::MAX)
}

/// Visits each statement with how often it runs, and a loop with how often its body does.
fn visit(function: &Function, block: &[Stmt], runs: f64, visitor: &mut impl FnMut(&Stmt, f64)) {
    for stmt in block {
        let runs = match stmt {
            Stmt::Loop(repeat) => runs * trips(function, repeat).map_or(USUAL_TRIPS, |n| USUAL_TRIPS.min(n as f64)),
            _ => runs,
        };
        visitor(stmt, runs);
        stmt.blocks().for_each(|inner| visit(function, inner, runs, visitor));
    }
}

fn trips(function: &Function, repeat: &Loop) -> Option<u64> {
    let range = repeat.range?;
    let [start, end, step] = [range.start, range.end, range.step].map(|it| function.graph.as_i64(it).map(i128::from));
    let (span, step) = (end? + i128::from(range.inclusive) - start?, step.filter(|&step| step > 0)?);
    u64::try_from((span.max(0) + step - 1) / step).ok()
}

/// For the number of each opening brace, that of its partner.
fn closing_braces(tokens: &[(Token, Span)]) -> FxHashMap<usize, usize> {
    let (mut open, mut partners) = (Vec::new(), FxHashMap::default());
    for (at, (token, _)) in tokens.iter().enumerate() {
        match token {
            Token::OpenBrace => open.push(at),
            Token::CloseBrace => partners.extend(open.pop().map(|start| (start, at))),
            _ => {}
        }
    }
    partners
}

/// The brace that opens a loop's body. Its range or condition may hold an `if`, each of whose arms has braces too.
fn body(tokens: &[(Token, Span)], partners: &FxHashMap<usize, usize>, keyword: usize) -> Option<usize> {
    let (mut at, mut arms) = (keyword, 0);
    loop {
        at += 1;
        match tokens.get(at)?.0 {
            Token::If if tokens[at - 1].0 == Token::Else => {}
            Token::If | Token::Else => arms += 1,
            Token::OpenBrace if arms == 0 => return partners.contains_key(&at).then_some(at),
            Token::OpenBrace => (at, arms) = (*partners.get(&at)?, arms - 1),
            _ => {}
        }
    }
}
