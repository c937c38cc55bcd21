//! Limits on the size of a GraphQL operation. Each is well above what real clients send.

pub const DOCUMENT_BYTES: usize = 256 << 10;
/// Names, values and brackets in a document. A batch of 1,000 changes written out has some 15,000.
pub const TOKENS: usize = 60_000;
/// Brackets within brackets, and selections within selections through fragments.
pub const NESTING: usize = 32;
/// Fields, spreads and directives in a document, with its fragments expanded.
pub const SELECTIONS: usize = 10_000;
/// Values written in a document's arguments, with its fragments expanded.
pub const LITERALS: usize = 200_000;
/// The size of all arguments, counting a variable each time that it is used.
pub const ARGUMENT_BYTES: usize = 32 << 20;
/// Rows asked for by one operation, across aliases.
pub const ROWS: usize = 10_000;
/// Rows times the fields selected on them.
pub const VALUES: usize = 500_000;
/// The same for `__schema` and `__type`, which anyone may ask. GraphiQL's introspection counts some 30,000.
pub const INTROSPECTED_VALUES: usize = 150_000;
pub const REPLY_BYTES: usize = 32 << 20;
/// A reply of up to this size takes no part of the budget below.
pub const SMALL_REPLY_BYTES: usize = 1 << 20;
/// For the large replies that are being made or sent: once for backends, and once for everyone else.
pub const LARGE_REPLIES_BYTES: usize = 3 * REPLY_BYTES;
/// Large replies that may wait for room in each of those two budgets.
pub const WAITING_REPLIES: usize = 64;
/// Errors reported for one request.
pub const ERRORS: usize = 50;
