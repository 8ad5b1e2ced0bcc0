//! Lists the files under `data/recordings/`, so that a new one is embedded by being there.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data/recordings");
    let mut ids = Vec::new();
    for entry in fs::read_dir("data/recordings")? {
        let name = entry?.file_name();
        ids.extend(name.to_str().and_then(|name| name.strip_suffix(".sweep")).map(String::from));
    }
    ids.sort();
    let embed =
        |id| format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/data/recordings/{id}.sweep")),"#);
    let list = format!("&[{}]", ids.iter().map(embed).collect::<String>());
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("recordings.rs"), list)?)
}
