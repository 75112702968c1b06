fn main() -> std::process::ExitCode {
    loopc::cli::main()
}
