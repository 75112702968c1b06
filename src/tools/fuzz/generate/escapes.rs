//! Templates in which data decides the flow: loops that lanes leave one by one, and branches whose arms merge.

use super::draft::Draft;
use crate::base::semantics::Scalar;

/// A loop without effects whose length differs from one iteration of the loop around it to the next.
pub fn escape_times(draft: &mut Draft) {
    let ty = draft.dice.number_type();
    let (source, times) = (draft.shared(ty, &["n"]), draft.shared(Scalar::I32, &["n"]));
    let (total, [i, z, count]) = (draft.total(Scalar::I32).text, ["at", "z", "k"].map(|prefix| draft.name(prefix)));
    let [start, time] = [source, times].map(|array| array.at(std::slice::from_ref(&i)).text);
    let other = if draft.dice.slips() { &total } else { &i };
    draft.write(format!(
        "for {i} in `0¦1¦d``..n¦..=n - 1` {{\nvar {z} = `{start}¦{other} as {ty}`;\nvar {count}: i32 = 0;"
    ));
    let step = if ty.is_float() {
        format!("{z} = `{z} * {z} + 0.25¦{z} * 1.5 + {i} as {ty}¦abs({z} + 1) * 2`;")
    } else {
        format!("{z} = `{z} / 2¦{z} * 3 + {i} as {ty}¦if {z} % 2 == 0 {{ {z} / 2 }} else {{ 3 * {z} + 1 }}`;")
    };
    let goes_on = format!("{z} `< 90¦!= 1¦> 2`");
    if draft.dice.chance(60) {
        draft.write(format!("while {count} < `20¦t as i32` && {goes_on} {{\n{step}\n{count} += 1;\n}}"));
    } else {
        let k = draft.name("k");
        draft.write(format!(
            "for {k} in 0..`12¦{i} % 9` {{\n{step}\nif !({goes_on}) {{\n{count} = {k} as i32;\nbreak;\n}}\n}}"
        ));
    }
    draft.write(format!("`{time} = {count};¦{total} = {total} * 3 + {count};¦println({z});`"));
    draft.close(1);
}

/// A loop that would take years in one iteration of the loop around it, where the source stops or turns away first.
pub fn huge_trips(draft: &mut Draft) {
    let (total, table) = (draft.total(Scalar::I64).text, draft.shared(Scalar::I64, &["n"]));
    let [i, trips, z, k] = ["at", "trips", "z", "k"].map(|prefix| draft.name(prefix));
    let cell = table.at(&[format!("{trips} / 1000")]).text;
    draft.write(format!(
        "for {i} in 0..n {{\nlet {trips} = if {i} `== n - 1¦== 5¦> d + 2` {{ 1 << 60 }} else {{ {i} % 9 }};"
    ));
    let check = format!(
        "`assert({trips} < 1000);¦println(7 / ({trips} < 1000) as i64);¦{total} += {cell};\
         ¦if {trips} > 1000 {{\nbreak;\n}}¦if {trips} > 1000 {{\ncontinue;\n}}`"
    );
    // Or an iteration traps after its own loop, and the next one has the long loop.
    let checks_late = draft.dice.chance(25);
    draft.write(if checks_late { format!("assert({i} > 0 || {trips} < 1000);") } else { check });
    let step = format!("{z} ^= {z} << 3;");
    draft.write(format!("var {z} = 2 * {i};"));
    draft.write(match draft.dice.below(4) {
        0 => format!("var {k} = 0;\nwhile {k} < {trips} && {z} != -1 {{\n{step}\n{k} += 1;\n}}"),
        1 => format!("for {k} in 0..{trips} {{\n{step}\n}}"),
        _ => format!("for {k} in 0..{trips} {{\n{step}\nif {z} == -1 {{\nbreak;\n}}\n}}"),
    });
    draft.write(format!("`{total} += {z};¦println({z});`"));
    if checks_late {
        draft.write(format!("assert({i} < min(n - 2, 4) && {i} < d + 2);"));
    }
    draft.close(1);
}

/// The loop of a merge sort.
pub fn merge(draft: &mut Draft) {
    let ty = draft.dice.number_type();
    let (source, merged) = (draft.shared(ty, &["n"]), draft.new_array(ty, &["n"], false));
    let names = ["at", "j", "k"].map(|prefix| draft.name(prefix));
    let [left, right, out] = [(&source, 0), (&source, 1), (&merged, 2)].map(|(array, k)| array.at(&names[k..=k]).text);
    let ([i, j, k], gap) = (&names, i32::from(draft.dice.slips()));
    draft.write(format!("{{\nvar {i} = 0;\nvar {j} = n / 2;\nvar {k} = {gap} * d;\nwhile {i} < n / 2 && {j} < n {{"));
    draft.write(format!(
        "if {left} `<¦<=` {right} {{\n{out} = {left};\n{i} += 1;\n}} else {{\n{out} = {right};\n{j} += 1;\n}}"
    ));
    draft.write(format!("{k} += 1;"));
    draft.close(2);
}
