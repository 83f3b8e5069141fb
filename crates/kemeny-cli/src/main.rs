//! The `kemeny` command.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    kemeny_cli::run(std::env::args_os()).into()
}
