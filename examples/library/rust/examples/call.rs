//! `cargo run --example call`

use calls_loopc::{moving_mean, normalize_rows};

fn main() -> Result<(), String> {
    let x = [1.0, 2.0, 4.0, 8.0, 16.0];
    let means: Vec<_> = moving_mean(&x, 2)?.iter().map(|mean| format!("{mean:?}")).collect();
    println!("means: {}", means.join(" "));

    let mut a = [[3.0, 4.0], [0.0, 2.0]];
    let longest = normalize_rows(&mut a)?;
    println!("longest: {longest:?}, first row: {:?} {:?}", a[0][0], a[0][1]);

    if let Err(message) = moving_mean(&x, 0) {
        println!("refused: {message}");
    }
    Ok(())
}
