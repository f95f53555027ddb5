//! Tells a file's path from everything else that has a slash or a dot.

use std::sync::LazyLock;

use foldhash::HashSet;

const MAX_PATH_BYTES: usize = 1024;

/// A list, because `req/res.body`, `net/http.Client` and `release/2.x` all look like files.
const EXTENSIONS: &str = "adoc asm astro avif avro bash bat bazel bib bicep bin bmp build bzl c cc cfg cjs clj cljs cmake cmd conf cpp cr crt cs \
    cshtml csproj css csv cts cu cue cxx dart db dll dockerfile dockerignore docx editorconfig edn ejs el elm env erb erl ets ex example exe exs \
    f90 feature fish frag fs fsproj gd gemspec gif gitattributes gitignore gitkeep glb glsl go gql gradle graphql groovy gz h haml hbs hcl heex hh \
    hlsl hpp hs htm html ico ini ino ipynb j2 jar java jinja jl jpeg jpg js json json5 jsonc jsonl jsx kdl kt kts lean less liquid lisp lock log lua \
    m md mdc mdx mjs mk ml mli mm mmd mod mp3 mp4 mts nim nix njk npmrc nvmrc odin onnx org otf parquet patch pbxproj pdf pem php pkl pl plist pm \
    png po pptx prettierrc prisma properties proto ps1 psm1 pug py pyi pyx qml qmd r rake razor rb rkt rmd ron rs rst sass sbt scala scm scss sh \
    sln snap sol sql sqlite storyboard styl sum sv svelte svg swift tar tcl tex tf tfvars tmpl toml tpl tres ts tscn tsv tsx ttf twig txt typ \
    unity vb vert vhd vim vue wasm wav webmanifest webp wgsl woff woff2 xaml xcconfig xlsx xml xsd yaml yml zig zip zsh";

const PRODUCTS: &str = "node next nuxt vue react three express nest d3 chart alpine ember angular backbone solid p5 pdf auth nextauth \
    discord socket moment day video highlight anime pixi babylon leaflet tone ethers web3 transformers tensorflow passport electron \
    knex math fabric konva cytoscape mermaid marked reveal hls xterm sql fuse paper matter plotly llama whisper";

pub fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/', ..] | [b'~', b'/' | b'\\', ..] | [b'\\', b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..])
}

pub fn has_separator(path: &str) -> bool {
    memchr::memchr2(b'/', b'\\', path.as_bytes()).is_some()
}

pub fn has_extension(path: &str) -> bool {
    static KNOWN: LazyLock<HashSet<&str>> = LazyLock::new(|| EXTENSIONS.split(' ').collect());
    let name_start = memchr::memrchr2(b'/', b'\\', path.as_bytes()).map_or(0, |separator| separator + 1);
    let name = path.get(name_start..).unwrap_or(path);
    let Some((stem, extension)) = name.rsplit_once(['.']) else { return false };
    // `owner/next.js`
    let is_repository =
        || ["next", "nuxt", "three", "babylon", "llama", "whisper"].contains(&stem) && path.matches('/').count() == 1;
    let is_product = matches!(extension, "js" | "cpp")
        && (stem.starts_with(char::is_uppercase) || !has_separator(path) || is_repository())
        && PRODUCTS.split(' ').any(|product| product.eq_ignore_ascii_case(stem));
    let is_known = |extension: &str| {
        KNOWN.contains(extension)
            || (!extension.contains(char::is_lowercase) && KNOWN.contains(extension.to_lowercase().as_str()))
    };
    // `src/a.{ts,tsx}` and `src/{a.ts,b.ts}` have extensions too.
    let is_bare_extension = stem.is_empty()
        && !extension.contains("ignore")
        && !extension.ends_with("rc")
        && extension.len() < 5
        && extension != "env";
    !is_product
        && !is_bare_extension
        && (KNOWN.contains(extension) || extension.trim_matches(['{', '}']).split(',').all(is_known))
}

/// `text` without the line or symbol behind it (`:12`, `:12-40`, `:name`, `#L12`), and the line.
pub fn split_location(text: &str) -> (&str, Option<usize>) {
    if memchr::memchr2(b':', b'#', text.as_bytes()).is_none() {
        return (text, None);
    }
    let drive = if is_absolute(text) { 2 } else { 0 };
    let split = text.char_indices().skip(drive).find(|&(index, c)| {
        matches!(c, ':' | '#')
            && text.get(..index).is_some_and(|path| {
                has_extension(path)
                    || text.get(index + 1..).is_some_and(|rest| {
                        rest.starts_with(|c: char| c.is_ascii_digit()) && !has_separator(rest) && !has_extension(rest)
                    })
            })
    });
    let Some((path, location)) = split.map(|(index, _)| text.split_at(index)) else { return (text, None) };
    let digits = location.trim_start_matches([':', '#', 'L']).split(|c: char| !c.is_ascii_digit()).next();
    (path, digits.and_then(|digits| digits.parse().ok()))
}

/// Whether `path` could name a file on disk, as opposed to a URL, a package, a pattern or a list.
pub fn is_plausible(path: &str) -> bool {
    if path.is_empty() || path.len() > MAX_PATH_BYTES {
        return false;
    }
    if is_plain(path) {
        return true;
    }
    let body = if is_absolute(path) && !path.starts_with('/') { path.get(2..).unwrap_or(path) } else { path };
    let mut folders = body.split(['/', '\\']).rev().skip(1);
    let first = body.split(['/', '\\']).next().unwrap_or_default();
    let is_host = has_separator(body)
        && first.rsplit_once('.').is_some_and(|(name, suffix)| {
            !name.is_empty()
                && (first.starts_with("www.")
                    || "com org net io dev app ai co sh rs me gov edu de cloud local"
                        .split(' ')
                        .any(|known| known == suffix)
                    || suffix.parse::<u8>().is_ok() && first.matches('.').count() == 3)
        });
    // `a.ts/b.ts` is two files.
    if is_host
        || (!is_absolute(path)
            && folders.any(|folder| !folder.starts_with('.') && folder.contains('.') && has_extension(folder)))
    {
        return false;
    }

    let is_elided = body.contains('…') || (body.contains("...") && body.replace("[...", "").contains("..."));
    let is_pattern = ["path/to/", "YYYY", "XXX", "xxx", "NNN", "/XX", "/NN", "-N-", "-N.", "${", "{{"]
        .iter()
        .any(|tell| body.contains(tell))
        || body.split('{').skip(1).any(|set| !set.split('}').next().is_some_and(|set| set.contains(',')));
    // A name with a UUID in it was made by one run of a program.
    let is_generated = body.len() > 36
        && body
            .split(['/', '_', '.'])
            .any(|part| part.len() == 36 && part.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-'));
    !is_generated
        && !is_range(body)
        && !is_elided
        && !is_pattern
        && !path.starts_with("//")
        && !body.starts_with(['@', '$', '%', '~', '#', '-', '!', '+'])
        && !body.contains([':', '<', '>', '|', '"', '=', '?', ';', '`', '^', '\n', '\r'])
        && (!body.contains(',') || body.contains('{'))
        && b"([{".iter().zip(b")]}").all(|(open, close)| {
            body.bytes().filter(|byte| byte == open).count() == body.bytes().filter(|byte| byte == close).count()
        })
}

/// Most paths are like `src/auth/token.ts`, and need none of the slower tests.
fn is_plain(path: &str) -> bool {
    let name_start = memchr::memrchr(b'/', path.as_bytes()).unwrap_or(0);

    path.len() <= 36
        && path.starts_with(|c: char| c.is_ascii_lowercase())
        && path.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'/' | b'.' | b'_' | b'-'))
        && !path.bytes().take(name_start).any(|byte| byte == b'.')
        && !["..", "xxx", "path/to/"].iter().any(|tell| path.contains(tell))
}

/// `shot-01..09.png` stands for several files.
fn is_range(path: &str) -> bool {
    path.contains("..")
        && path.split_once("..").is_some_and(|(before, _)| before.ends_with(|c: char| c.is_ascii_digit()))
}

/// Whether a code span that begins with `word` is a command or a statement.
pub fn is_command(word: &str) -> bool {
    const COMMANDS: &str = "bash bun bunx cargo cat cd chmod code cp curl deno diff docker dotnet export from git go grep head import include java jest \
        just less ls make mkdir mv node npm npx nvim open php pip pnpm psql pytest python python3 require rg rm ruby ruff see sed sh source sqlite3 \
        sudo tail touch ts-node tsc tsx uv vim vitest wc yarn GET POST PUT PATCH DELETE HEAD";
    COMMANDS.split(' ').any(|command| command == word) || word.len() == 1
}

/// Of a file or a folder, such as `a.rs`, `src/db` or `Makefile`.
pub fn may_be_a_name(word: &str) -> bool {
    has_extension(word) || has_separator(word) || (word.ends_with("file") && word.starts_with(char::is_uppercase))
}
