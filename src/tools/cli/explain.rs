//! `loopc explain`.

use std::io;
use std::path::PathBuf;

use clap::Args;

use super::Failure;
use super::commands::{conclude, extra_output, load, warn_of_axioms};
use super::console::{self, colour_of};
use super::files::write_outputs;
use crate::back::link::Mode;
use crate::config::flags::Compile;
use crate::config::options::Options;
use crate::tools::html;
use crate::tools::report::{Report, View};

#[derive(Args)]
pub struct Explain {
    file: PathBuf,
    /// Also show the other refusals and the details of saturation
    #[arg(short, long)]
    verbose: bool,
    /// Show only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Show only this line, with the loop that starts on it or holds it
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    line: Option<u32>,
    /// Print the table and the remarks as JSON
    #[arg(long)]
    json: bool,
    /// Write a page with the table, the source, the loops, the graphs and the assembly
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Draw the e-graph in which saturation gained the most
    #[arg(long, value_name = "OUT")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    compile: Compile,
}

pub fn run(command: &Explain) -> Result<(), Failure> {
    let options = command.compile.options().map_err(Failure::Usage)?;
    let (source, tree) = load(&command.file, &command.compile.axioms, false)?;
    warn_of_axioms(&source, &tree);
    let page = extra_output(command.html.as_deref(), command.json, &source.paths())?;
    let picture = extra_output(command.svg.as_deref(), command.json, &source.paths())?;
    if page.is_some() && page == picture {
        return Err(Failure::Usage("`--html` and `--svg` need different outputs".into()));
    }
    let view = View { verbose: command.verbose, function: command.function.clone(), line: command.line };
    let (report, audit) = Report::new(&source, &tree, &options);
    report.check(&view).map_err(Failure::Usage)?;
    conclude(audit, &source, &tree)?;
    let (options, mut texts) = (Options { verify: false, ..options }, Vec::new());
    if let Some(output) = &picture {
        let drawn = html::best_picture(&tree, &options);
        texts.push((output, drawn.ok_or_else(|| format!("`{}` has no e-graph to draw", source.name))?));
    }
    if let Some(output) = &page {
        texts.push((output, html::page(&report, &view, &tree, &options)?));
    }
    write_outputs(&texts.iter().map(|(output, text)| (*output, text.as_bytes(), Mode::Plain)).collect::<Vec<_>>())?;
    match (command.json, texts.is_empty()) {
        (true, _) => console::print(&format!("{:#}\n", report.json(&view))),
        (false, true) => console::print(&report.text(&view, colour_of(&io::stdout()))),
        (false, false) => Ok(()),
    }
}
