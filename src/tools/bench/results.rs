//! Measured times, and the figures that follow from them.

use serde_json::{Value, json};

use super::tolerance::Tolerance;

/// The times of one program or function. All programs of one command have the same rows.
pub struct Measurement {
    pub file: String,
    /// Where the times are of one call of an exported function.
    pub function: Option<String>,
    pub arguments: Vec<String>,
    pub rows: Vec<Row>,
    /// Where the outputs of C compilers did not have to be exactly loopc's.
    pub tolerance: Option<Tolerance>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Baseline,
    /// The options that the user gave.
    Asked,
    /// Those with one pass turned off.
    Variant,
    /// A C compiler.
    Peer,
}

pub struct Row {
    pub name: String,
    pub role: Role,
    pub compile_seconds: f64,
    /// One for each run, and at least one.
    pub seconds: Vec<f64>,
}

impl Row {
    /// The time below which this share of the runs lies, between the two nearest runs.
    fn quantile(&self, share: f64) -> f64 {
        let mut sorted = self.seconds.clone();
        sorted.sort_by(f64::total_cmp);
        let place = share * (sorted.len() - 1) as f64;
        let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
        below + (above - below) * place.fract()
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    /// Half the distance between the quartiles, as a share of the median.
    pub fn spread(&self) -> f64 {
        (self.quantile(0.75) - self.quantile(0.25)) / 2.0 / self.median()
    }
}

impl Measurement {
    pub fn speedups(&self) -> Vec<f64> {
        self.rows.iter().map(|row| self.rows[0].median() / row.median()).collect()
    }

    /// The speed-ups over whichever C compiler is fastest on this program. They need a C compiler among the rows.
    pub fn speedups_over_peers(&self) -> Vec<f64> {
        let best = self.peers().map(Row::median).fold(f64::INFINITY, f64::min);
        self.rows.iter().map(|row| best / row.median()).collect()
    }

    /// As in `gcc` and `the faster of gcc and clang`.
    pub fn peers_in_words(&self) -> Option<String> {
        let names: Vec<_> = self.peers().map(|row| row.name.as_str()).collect();
        Some(match names.split_last()? {
            (only, []) => (*only).to_owned(),
            (last, [first]) => format!("the faster of {first} and {last}"),
            (last, others) => format!("the fastest of {} and {last}", others.join(", ")),
        })
    }

    fn peers(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.role == Role::Peer)
    }
}

/// For each row, the geometric mean of a figure over all programs.
pub fn geometric_means(programs: &[Measurement], figures: impl Fn(&Measurement) -> Vec<f64>) -> Vec<f64> {
    let all: Vec<Vec<f64>> = programs.iter().map(figures).collect();
    let mean = |row: usize| (all.iter().map(|figures| figures[row].ln()).sum::<f64>() / all.len() as f64).exp();
    (0..all[0].len()).map(mean).collect()
}

pub fn json(programs: &[Measurement]) -> Value {
    let result = |(row, speedup): (&Row, f64)| {
        json!({
            "name": row.name,
            "compile_s": row.compile_seconds,
            "median_s": row.median(),
            "min_s": row.quantile(0.0),
            "spread": row.spread(),
            "speedup": speedup,
            "runs": row.seconds.len(),
        })
    };
    let program = |program: &Measurement| {
        let results: Value = program.rows.iter().zip(program.speedups()).map(result).collect();
        let tolerance = program.tolerance.map(|tolerance| tolerance.0);
        let Measurement { file, function, arguments, .. } = program;
        json!({ "file": file, "function": function, "arguments": arguments, "results": results, "tolerance": tolerance })
    };
    let means = programs[0].rows.iter().zip(geometric_means(programs, Measurement::speedups));
    json!({
        "programs": programs.iter().map(program).collect::<Value>(),
        "geometric_means": means.map(|(row, mean)| json!({ "name": row.name, "speedup": mean })).collect::<Value>(),
    })
}
