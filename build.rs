fn main() {
    generate_parser();
}

fn generate_parser() {
    println!("cargo::rerun-if-changed=grammar");
    let out = std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    lalrpop::Configuration::new().set_in_dir("grammar").set_out_dir(out).process().expect("the grammar is valid");
}
