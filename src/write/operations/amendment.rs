//! What the operations share that change a board's records or webhooks.

use crate::catalog::Catalog;
use crate::model::board::lane::{Lane, Lanes};
use crate::model::error::Result;
use crate::store::Sql;
use crate::write::Writer;
use crate::write::draft::{Draft, Needs};
use crate::write::operation::{Kind, Operation};

/// It has a transaction to itself, in the lanes of its board and of the catalog.
pub(super) trait Amendment: Send + Sync + 'static {
    type Output: Send + 'static;

    fn board(&self) -> &str;

    /// Besides the board.
    fn needs<'a>(&'a self, _: &mut Needs<'a>) {}

    fn apply(&self, draft: &mut Draft, sql: &Sql) -> impl Future<Output = Result<Self::Output>> + Send;
}

struct Amend<A>(A);

impl<A: Amendment> Operation for Amend<A> {
    type Output = A::Output;
    const KIND: Kind = Kind::Alone;

    fn board(&self) -> Option<&str> {
        Some(self.0.board())
    }

    fn lanes(&self, catalog: &Catalog) -> Lanes {
        catalog.lanes_of([self.0.board()]) | Lane::CATALOG
    }

    fn needs<'a>(&'a self, needs: &mut Needs<'a>) {
        needs.boards.insert(self.0.board());
        self.0.needs(needs);
    }

    async fn apply(&self, draft: &mut Draft<'_>, sql: &Sql<'_>) -> Result<A::Output> {
        if let Some(board) = draft.find_board(self.0.board()) {
            draft.require_lanes(board.lane())?;
        }
        self.0.apply(draft, sql).await
    }
}

impl Writer {
    pub(super) async fn amend<A: Amendment>(&self, amendment: A) -> Result<A::Output> {
        self.submit(Amend(amendment)).await
    }
}
