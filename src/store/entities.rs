//! The tables. `board` is a board's generation in `events`, `refs` and `attempts`, and elsewhere its incarnation, or for
//! a final period its archive. Times are microseconds since 1970.

macro_rules! entity {
    ($(#[$doc:meta])* $module:ident, $table:tt, key { $($key:ident: $key_type:ty),+ } $($fields:tt)*) => {
        $(#[$doc])*
        pub mod $module {
            use sea_orm::entity::prelude::*;

            #[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
            #[sea_orm(table_name = $table)]
            pub struct Model {
                $(#[sea_orm(primary_key, auto_increment = false)] pub $key: $key_type,)+
                $($fields)*
            }

            #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
            pub enum Relation {}

            impl ActiveModelBehavior for ActiveModel {}
        }
    };
}

entity! {
    /// A row for each lane, which is only ever locked.
    lanes, "rankwire_lanes", key { id: i16 }
}

entity! {
    /// The last ten minutes of each lane's commits. See `store::lanes`.
    commits, "rankwire_commits", key { lane: i16, previous: i64 }
    pub version: i64,
    pub written_at: i64,
    /// JSON: the boards that the commit touched.
    pub touched: String,
}

entity! {
    /// One row, which keeps copies of the database apart in Redis. See `store::home`.
    home, "rankwire_home", key { id: i16 }
    /// Random. It tells this database's boards from others of the same name.
    pub instance: String,
    /// The server process and table, or the file, in which nodes last saw the database.
    pub place: Option<String>,
    pub namespace: String,
    /// A JSON list of namespaces whose keys may still be in Redis.
    pub former: String,
}

entity! {
    /// One row, which lists the rankings that are read most. See `sync::warm_up`.
    demand, "rankwire_demand", key { id: i16 }
    /// JSON.
    pub body: String,
}

entity! {
    /// See `model::board::Lineage`.
    boards, "rankwire_boards", key { id: String }
    pub born: i64,
    pub generation: i64,
    pub incarnation: i64,
    pub next_incarnation: Option<i64>,
    pub former_incarnation: Option<i64>,
    pub rebuilt: i64,
    pub edited: i64,
    pub lane: i16,
    /// Events up to this id were dropped, by `keepEvents` or by a clearing.
    pub pruned: i64,
    /// When the last that `keepEvents` dropped was recorded.
    pub pruned_at: Option<i64>,
    /// Events up to this id are the first release's, and keep the order of their commits.
    pub commit_order_through: i64,
    /// JSON. Null once the board is deleted, which tells the other nodes.
    pub settings: Option<String>,
}

entity! {
    users, "rankwire_users", key { id: String }
    pub name: String,
    /// The name without letter case or accents, for search.
    pub folded: String,
    pub hidden: bool,
    /// A bit for each lane in which they have entries. A change to the user takes all those lanes.
    pub lanes: i64,
    /// They have been erased, and the row only keeps their id from being used until their other rows are gone.
    pub erasing: bool,
    pub metadata: Option<String>,
    /// A JSON object.
    pub attributes: Option<String>,
    /// A JSON object: for each attribute, the latest time at which it is known to have had its values.
    pub stated_at: Option<String>,
    /// The `seq` of their last row in `moves`.
    pub last_move: Option<i64>,
    /// JSON. See `model::user::status`.
    pub status: Option<String>,
}

entity! {
    /// Each change of a user's attributes.
    moves, "rankwire_moves", key { user_id: String, seq: i64 }
    pub moved_at: i64,
    pub recorded_at: i64,
    /// A JSON object: the attributes that changed, as they were until then.
    pub previous: String,
}

entity! {
    /// Each folded name from its second word on, its third, and so on, so that a search finds surnames.
    name_parts, "rankwire_name_parts", key { hidden: bool, part: String, user_id: String }
}

entity! {
    entries, "rankwire_entries", key { user_id: String, board: i64, window_no: i16, period: i64, part: String }
    /// The score times 10^decimals; of a 128-bit value, the low half.
    pub score: i64,
    /// The high half, where `score` alone is not the value.
    pub score_high: Option<i64>,
    /// A JSON list.
    pub tiebreaks: Option<String>,
    pub reached: i64,
    pub since: i64,
    /// See `Entry::count`.
    pub increments: i64,
    pub achieved_at: i64,
    /// See `model::scoring::late::Streak`.
    pub streak_operator: i16,
    pub streak_since: i64,
    pub streak_latest: i64,
    pub metadata: Option<String>,
    /// A JSON list, with the values of each attribute in `segmentBy`.
    pub segments: Option<String>,
    pub hidden: bool,
    pub stage: Option<String>,
    /// JSON. See `model::scoring::overall`.
    pub tally: Option<String>,
}

entity! {
    /// The segments of each entry on a MOVE board again, so that a segment's ranking can be loaded.
    memberships, "rankwire_memberships",
    key { board: i64, window_no: i16, period: i64, part: String, attribute: i16, segment: String, user_id: String }
}

entity! {
    totals, "rankwire_totals",
    key { board: i64, window_no: i16, period: i64, part: String, attribute: i16, segment: String }
    /// A 128-bit integer.
    pub total: String,
    pub members: i64,
    pub reached_at: i64,
    pub reached: i64,
}

entity! {
    /// The entries of final periods. See `model::ranking::result`; the other columns are those of `entries`.
    results, "rankwire_results", key { board: i64, period: i64, part: String, user_id: String }
    pub generation: i64,
    pub ended_at: i64,
    pub score: i64,
    pub score_high: Option<i64>,
    pub tiebreaks: Option<String>,
    pub reached: i64,
    pub achieved_at: i64,
    pub metadata: Option<String>,
    pub segments: Option<String>,
    pub increments: i64,
    pub group_no: Option<i64>,
    /// 1 for a promotion, and -1 for a relegation.
    pub zone: Option<i64>,
    pub final_rank: Option<i64>,
    pub prize: Option<i64>,
    pub claimed_at: Option<i64>,
    pub claim_key: Option<String>,
}

entity! {
    players, "rankwire_players", key { user_id: String, league: i64 }
    /// JSON. See `model::league::player`.
    pub body: String,
}

entity! {
    /// Who is in which of a league's groups.
    seats, "rankwire_seats", key { user_id: String, league: i64, period: i64 }
    /// See `LeagueGroup::stored`.
    pub group_no: i64,
    pub position: i16,
}

entity! {
    /// How many seats each tier has given out.
    tiers, "rankwire_tiers", key { league: i64, period: i64, tier: i16 }
    pub seated: i64,
}

entity! {
    /// Of the groups of final periods. `keepPeriods` leaves them, since a player may come back at any time.
    outcomes, "rankwire_outcomes", key { board: i64, period: i64, group_no: i64 }
    /// JSON. See `model::league::settlement`.
    pub body: String,
}

entity! {
    /// See `model::scoring::attempts`.
    attempts, "rankwire_attempts", key { user_id: String, board: i64 }
    pub period: i64,
    pub used: i64,
}

entity! {
    /// A row for each snapshot, once all its ranks are stored. A series is one window's.
    snapshots, "rankwire_snapshots", key { series: i64, taken_at: i64, id: i64 }
    pub period: i64,
}

entity! {
    ranks, "rankwire_ranks", key { snapshot: i64, user_id: String }
    /// The rank.
    pub place: i64,
    /// As it was shown, since the board's decimals may change.
    pub score: String,
}

entity! {
    /// See `model::webhook::delivery`.
    deliveries, "rankwire_deliveries", key { webhook: i64, number: i64 }
    pub created_at: i64,
    pub is_top: bool,
    pub due: Option<i64>,
    /// JSON.
    pub message: String,
    /// JSON.
    pub log: String,
}

entity! {
    /// The users whom each delivery names, so that an erasure finds it.
    mentions, "rankwire_mentions", key { user_id: String, webhook: i64, number: i64 }
}

entity! {
    /// The ledger.
    events, "rankwire_events", key { board: i64, id: i64 }
    pub user_id: String,
    pub kind: i16,
    pub amount: Option<i64>,
    pub tiebreaks: Option<String>,
    pub score: Option<i64>,
    pub metadata: Option<String>,
    pub happened_at: i64,
    pub recorded_at: i64,
    pub token_id: Option<String>,
    pub voids: Option<i64>,
    pub voided: bool,
    /// For a removal, what voiding it needs. JSON.
    pub removed: Option<String>,
    pub reference: Option<String>,
    /// JSON. See `model::scoring::segments::Attribution`.
    pub attribution: Option<String>,
}

entity! {
    /// The last write under each ref.
    refs, "rankwire_refs", key { board: i64, name: String }
    pub user_id: String,
    /// JSON. See `model::scoring::named`.
    pub body: String,
}

entity! {
    /// Increments that have yet to leave a rolling window. A row goes in the transaction that subtracts it.
    expiries, "rankwire_expiries", key { user_id: String, board: i64, event: i64, window_no: i16 }
    pub due: i64,
    pub amount: i64,
    pub tiebreaks: Option<String>,
    /// A JSON list of parts.
    pub shares: Option<String>,
}

entity! {
    /// What each recent commit touched, for an index that missed it. A board's newest row gives its version.
    /// Once a board's rows have been pruned, one with the version 0 keeps the last of their versions in `previous`.
    journal, "rankwire_journal", key { board: i64, version: i64 }
    pub previous: i64,
    /// JSON: rankings' names, each with the ids of its touched members.
    pub touched: String,
}

entity! {
    /// Idempotency keys. The id is a digest of the key and its owner.
    receipts, "rankwire_receipts", key { id: String }
    /// A digest of the arguments.
    pub request: String,
    pub outcomes: String,
    pub recorded_at: i64,
}

entity! {
    credentials, "rankwire_credentials", key { id: String }
    /// JSON.
    pub body: String,
    pub edited: i64,
    /// From then on it makes no difference, and is deleted.
    pub expires: Option<i64>,
}

entity! {
    jobs, "rankwire_jobs", key { id: String }
    /// JSON: the kind of job, its subject, and how far it has come.
    pub payload: String,
    pub due: i64,
    /// Random, and new whenever a node takes the job. Each of its steps checks that it is still the same.
    pub lease: i64,
    pub leased_until: i64,
    /// How many runs in a row have failed.
    pub failures: i64,
}
