//! Measured times, and the figures that follow from them.

use serde_json::{Value, json};

/// The times of one program. Every program of a session has the same rows.
pub struct Measurement {
    pub file: String,
    pub arguments: Vec<String>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub name: String,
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
        json!({ "file": program.file, "arguments": program.arguments, "results": results })
    };
    let means = programs[0].rows.iter().zip(geometric_means(programs, Measurement::speedups));
    json!({
        "programs": programs.iter().map(program).collect::<Value>(),
        "geometric_means": means.map(|(row, mean)| json!({ "name": row.name, "speedup": mean })).collect::<Value>(),
    })
}
