//! Everything that a browser loads, from the files in `web/`, which are built into a release binary.
//! A debug build reads them when it starts, so a change to a page needs no compiling.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::Context;
use axum::Router;
use axum::body::Bytes;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use rust_embed::Embed;
use serde::Deserialize;
use serde_json::json;
use sha2::{Digest, Sha256};

#[derive(Embed)]
#[folder = "web"]
struct Web;

fn web_file(path: &str) -> anyhow::Result<String> {
    let file = Web::get(path).with_context(|| format!("web/{path} is missing"))?;
    Ok(String::from_utf8(file.data.into_owned())?)
}

/// Whether a file is served as it is, under `/assets/`.
fn is_asset(path: &str) -> bool {
    let is_served_elsewhere = path.starts_with("widget/") || path.starts_with("bundles/");
    !is_served_elsewhere && [".js", ".css", ".svg"].iter().any(|ending| path.ends_with(ending))
}

const CDN: &str = "https://cdn.jsdelivr.net/npm";

/// Images are open because avatars can be anywhere.
const CONSOLE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src 'self' https: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

/// Any page may frame it. Streaming software restyles an overlay by adding a style element.
const EMBED_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    connect-src 'self'; img-src https: http: data:; base-uri 'none'; form-action 'none'";

/// The console, the widget, the client, the embed page and GraphiQL. With `graphiql_assets`, a `node_modules` folder,
/// GraphiQL's libraries are read from it now; without, browsers fetch them from a CDN.
pub fn routes(graphiql_assets: Option<PathBuf>) -> anyhow::Result<Router> {
    let mut router = graphiql_routes(graphiql_assets.as_deref())?
        .route("/", page(web_file("console/index.html")?, CONSOLE_POLICY)?)
        .route("/embed/{board}", page(web_file("embed/index.html")?, EMBED_POLICY)?)
        .route("/widget.js", File::new("widget.js", web_file("bundles/widget.min.js")?)?.route())
        .route("/widget.d.ts", File::new("widget.d.ts", web_file("widget/widget.d.ts")?)?.route())
        .route("/client.js", File::new("client.js", web_file("bundles/client.min.js")?)?.route())
        .route("/client.d.ts", File::new("client.d.ts", web_file("client/index.d.ts")?)?.route());
    for path in Web::iter().filter(|path| is_asset(path)) {
        router = router.route(&format!("/assets/{path}"), File::new(&path, web_file(&path)?)?.route());
    }
    Ok(router)
}

/// One file of an npm package that GraphiQL needs.
#[derive(Deserialize)]
struct LibraryFile {
    package: String,
    version: String,
    path: String,
    integrity: String,
}

fn graphiql_routes(node_modules: Option<&Path>) -> anyhow::Result<Router> {
    let files: Vec<LibraryFile> = serde_json::from_str(&web_file("graphiql/files.json")?)?;
    let mut router = Router::new();
    let mut listing = Vec::new();
    let mut sources = String::from("'self'");
    for LibraryFile { package, version, path, integrity } in files {
        if let Some(folder) = node_modules {
            let source = folder.join(&package).join(&path);
            let body = std::fs::read(&source).with_context(|| {
                format!(
                    "graphiql-assets needs {package}@{version} from npm: cannot read {}",
                    source.display()
                )
            })?;
            let url = format!("assets/npm/{package}/{path}");
            router = router.route(&format!("/{url}"), File::new(&path, body)?.route());
            listing.push(json!({ "package": package, "version": version, "url": url }));
        } else {
            let url = format!("{CDN}/{package}@{version}/{path}");
            sources = format!("{sources} {url}");
            listing
                .push(json!({ "package": package, "version": version, "url": url, "integrity": integrity }));
        }
    }
    let policy = format!(
        "default-src 'none'; script-src {sources}; style-src {sources} 'unsafe-inline'; connect-src 'self'; \
         img-src 'self' data:; font-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    );
    Ok(router.route("/graphiql", page(web_file("graphiql/index.html")?, &policy)?).route(
        "/assets/graphiql/files.json",
        File::new("files.json", serde_json::to_vec(&listing)?)?.route(),
    ))
}

fn page(html: String, policy: &str) -> anyhow::Result<MethodRouter> {
    let mut file = File::new("index.html", html)?;
    file.headers.insert(header::CONTENT_SECURITY_POLICY, policy.parse()?);
    file.headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    Ok(file.route())
}

/// A reply that never changes while the server runs.
struct File {
    headers: HeaderMap,
    /// The quoted part of the ETag.
    tag: String,
    body: Bytes,
    /// Made on first use, to keep start-up quick.
    gzipped: OnceLock<Bytes>,
}

impl File {
    fn new(name: &str, body: impl Into<Bytes>) -> anyhow::Result<Self> {
        let body = body.into();
        let content_type = match name.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("json") => "application/json",
            Some("ts") => "text/plain; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => anyhow::bail!("no content type is known for {name}"),
        };
        let tag = format!("\"{}\"", BASE64_URL_SAFE_NO_PAD.encode(&Sha256::digest(&body)[..12]));
        let mut headers = HeaderMap::new();
        // Weak, because the plain and the gzipped form share it.
        headers.insert(header::ETAG, format!("W/{tag}").parse()?);
        for (name, value) in [
            (header::CONTENT_TYPE, content_type),
            // Checked on each use, so that an upgrade never leaves a page with a mix of versions.
            (header::CACHE_CONTROL, "no-cache"),
            (header::VARY, "accept-encoding"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            // For pages that load the widget with `crossorigin` or as a module.
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        ] {
            headers.insert(name, HeaderValue::from_static(value));
        }
        Ok(Self { headers, tag, body, gzipped: OnceLock::new() })
    }

    fn route(self) -> MethodRouter {
        let file = Arc::new(self);
        get(move |request: HeaderMap| std::future::ready(file.reply(&request)))
    }

    fn reply(&self, request: &HeaderMap) -> Response {
        let items = |name| {
            let lines = request.get_all(name).into_iter().filter_map(|line| line.to_str().ok());
            lines.flat_map(|line| line.split(',')).map(str::trim)
        };
        let mut headers = self.headers.clone();
        if items(header::IF_NONE_MATCH).any(|tag| tag.trim_start_matches("W/") == self.tag) {
            return (StatusCode::NOT_MODIFIED, headers).into_response();
        }
        if !items(header::ACCEPT_ENCODING).any(allows_gzip) {
            return (headers, self.body.clone()).into_response();
        }
        headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
        (headers, self.gzipped.get_or_init(|| gzip(&self.body)).clone()).into_response()
    }
}

/// Reads one item of Accept-Encoding, where `gzip;q=0` is a refusal.
fn allows_gzip(item: &str) -> bool {
    let (coding, weight) = item.split_once(';').unwrap_or((item, ""));
    let refused = weight.trim().strip_prefix("q=").is_some_and(|weight| weight.parse() == Ok(0.0));
    coding.trim().eq_ignore_ascii_case("gzip") && !refused
}

fn gzip(body: &[u8]) -> Bytes {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(body).and_then(|()| encoder.finish()).expect("writing to memory cannot fail").into()
}
