//! Calendar and cron windows.

use crate::harness::*;

const DAILY: &str = r#"windows: [{key: "day", every: DAY}]"#;

async fn period(app: &TestApp, scope: &str) -> [String; 2] {
    let top = app.query(&format!("top(scope: {{{scope}}}) {{ period {{ startsAt endsAt }} }}")).await;
    ["startsAt", "endsAt"].map(|end| text(&top["period"][end]))
}

/// Each case is an instant, and the start and end of its period, to the minute in UTC.
async fn assert_periods(zone: &str, window: &str, cases: &[[&str; 3]]) {
    let settings = format!(r#"timeZone: "{zone}", windows: [{{key: "w", {window}}}]"#);
    let app = TestApp::with_board_at("2027-01-01T00:00:00Z", &settings).await;
    for case in cases {
        let [at, start, end] = case.map(|minute| format!("{minute}:00Z"));
        assert_eq!(period(&app, &format!(r#"at: "{at}""#)).await, [start, end], "{window} in {zone} at {at}");
    }
}

#[tokio::test]
async fn a_day_has_23_or_25_hours_when_the_clocks_change() {
    let cases = [
        ["2026-03-29T12:00", "2026-03-28T23:00", "2026-03-29T22:00"],
        ["2026-03-29T22:00", "2026-03-29T22:00", "2026-03-30T22:00"],
        ["2026-10-25T12:00", "2026-10-24T22:00", "2026-10-25T23:00"],
    ];
    assert_periods("Europe/Berlin", "every: DAY", &cases).await;
}

#[tokio::test]
async fn a_day_whose_midnight_is_skipped_or_repeated_is_one_period() {
    let skipped = ["2024-03-10T12:00", "2024-03-10T05:00", "2024-03-11T04:00"];
    let repeated = ["2024-11-03T05:30", "2024-11-03T04:00", "2024-11-04T05:00"];
    assert_periods("America/Havana", "every: DAY", &[skipped, repeated]).await;
}

#[tokio::test]
async fn an_hour_that_the_clocks_repeat_is_two_periods() {
    let cases = [
        ["2026-10-25T00:30", "2026-10-25T00:00", "2026-10-25T01:00"],
        ["2026-10-25T01:30", "2026-10-25T01:00", "2026-10-25T02:00"],
    ];
    assert_periods("Europe/Berlin", "every: HOUR", &cases).await;
    assert_periods(
        "Asia/Kathmandu",
        "every: HOUR",
        &[["2026-06-01T12:00", "2026-06-01T11:15", "2026-06-01T12:15"]],
    )
    .await;
}

#[tokio::test]
async fn longer_periods_follow_the_calendar() {
    for (unit, start, end) in [
        ("WEEK", "2024-02-26T00:00", "2024-03-04T00:00"),
        ("MONTH", "2024-02-01T00:00", "2024-03-01T00:00"),
        ("QUARTER", "2024-01-01T00:00", "2024-04-01T00:00"),
        ("YEAR", "2024-01-01T00:00", "2025-01-01T00:00"),
    ] {
        assert_periods("UTC", &format!("every: {unit}"), &[["2024-02-29T23:59", start, end]]).await;
    }
}

#[tokio::test]
async fn a_period_of_several_units_is_counted_from_its_anchor_in_local_time() {
    let fortnights = [
        ["2026-03-25T00:00", "2026-03-16T08:00", "2026-03-30T07:00"],
        ["2025-12-22T07:59", "2025-12-08T08:00", "2025-12-22T08:00"],
    ];
    assert_periods(
        "Europe/Berlin",
        r#"every: WEEK, times: 2, from: "2026-01-05T09:00:00+01:00""#,
        &fortnights,
    )
    .await;
    let months = [
        ["2026-02-28T00:00", "2026-02-28T00:00", "2026-03-31T00:00"],
        ["2000-02-28T00:00", "2000-01-31T00:00", "2000-02-29T00:00"],
    ];
    assert_periods("UTC", r#"every: MONTH, from: "2026-01-31T00:00:00Z""#, &months).await;
}

#[tokio::test]
async fn a_cron_period_runs_from_one_firing_to_the_next() {
    let cases = [
        ["2026-03-04T00:00", "2026-02-27T23:00", "2026-03-06T23:00"],
        ["2026-03-06T23:00", "2026-03-06T23:00", "2026-03-13T22:00"],
    ];
    assert_periods("America/New_York", r#"cron: "0 18 * * FRI""#, &cases).await;
}

#[tokio::test]
async fn cron_periods_neither_overlap_nor_leave_gaps_when_the_clocks_change() {
    for cron in ["30 2 * * *", "*/30 * * * *", "15 1,2,3 * * *"] {
        let settings = format!(r#"timeZone: "Europe/Berlin", windows: [{{key: "w", cron: "{cron}"}}]"#);
        let app = TestApp::with_board_at("2027-01-01T00:00:00Z", &settings).await;
        for eve in ["2026-03-28T23:00:00Z", "2026-10-24T23:00:00Z"] {
            let [_, mut boundary] = period(&app, &format!(r#"at: "{eve}""#)).await;
            for _ in 0..7 {
                let [start, end] = period(&app, &format!(r#"at: "{boundary}""#)).await;
                assert!(start == boundary && start < end, "{cron}: {start} to {end} follows {boundary}");
                let last_second =
                    end.parse::<jiff::Timestamp>().unwrap() - jiff::SignedDuration::from_secs(1);
                assert_eq!(
                    period(&app, &format!(r#"at: "{last_second}""#)).await,
                    [start, end.clone()],
                    "{cron}"
                );
                boundary = end;
            }
        }
    }
}

#[tokio::test]
async fn a_week_across_new_year_is_one_period() {
    let app =
        TestApp::with_board_at("2024-12-31T12:00:00Z", r#"windows: [{key: "week", every: WEEK}]"#).await;
    app.increment("mia", 1).await;
    app.travel_to("2025-01-01T12:00:00Z").await;
    app.increment("mia", 2).await;

    assert_eq!(app.top().await, ["1 mia 3"]);
    assert_eq!(period(&app, "").await, ["2024-12-30T00:00:00Z", "2025-01-06T00:00:00Z"]);
}

#[tokio::test]
async fn one_write_counts_in_every_window_and_each_keeps_its_own_best() {
    let app =
        TestApp::with_board_at(MONDAY_NOON, r#"windows: [{key: "day", every: DAY}, {key: "all"}]"#).await;
    app.submit_best("zoe", 200).await;
    app.submit_best("mia", 100).await;
    app.travel_to("2026-03-03T00:00:00Z").await;
    let update = app.submit_best("mia", 60).await;

    assert_eq!((&update["score"], &update["rank"]), (&json!(60), &json!(1)));
    assert_eq!(
        update["windows"],
        json!([
            { "window": "day", "score": 60, "previousScore": null, "rank": 1, "changed": true },
            { "window": "all", "score": 100, "previousScore": 100, "rank": 2, "changed": false },
        ])
    );
    assert_eq!(
        app.query(r#"top(scope: {window: "all"}) { period { endsAt } }"#).await["period"],
        Value::Null
    );
}

#[tokio::test]
async fn a_period_ends_while_every_node_is_down() {
    let app = TestApp::with_board_at(MONDAY_NOON, DAILY).await;
    app.increment_each(&[("mia", 5), ("zoe", 3)]).await;
    let stores = app.stop();
    stores.set_clock("2026-03-03T08:00:00Z");
    let app = stores.start().await;

    assert_eq!(app.top().await, NO_ROWS);
    assert_eq!(app.top_in("periodsAgo: 1").await, ["1 mia 5", "2 zoe 3"]);
}

#[tokio::test]
async fn a_late_write_counts_in_its_own_period() {
    let app = TestApp::with_board_at(MONDAY_NOON, DAILY).await;
    app.increment("mia", 5).at("2026-02-28T23:59:59.999Z").await;
    app.increment("zoe", 5).at("2026-02-28T00:00:00Z").await;

    assert_eq!(app.top().await, NO_ROWS);
    assert_eq!(app.top_in("periodsAgo: 1").await, NO_ROWS);
    assert_eq!(app.top_in("periodsAgo: 2").await, ["1 zoe 5", "2 mia 5"]);
    assert_eq!(app.top_in(r#"at: "2026-03-01T01:00:00+02:00""#).await, ["1 zoe 5", "2 mia 5"]);
}

#[tokio::test]
async fn a_write_up_to_a_minute_ahead_counts_now() {
    let app = TestApp::with_board_at("2026-03-02T23:59:30Z", DAILY).await;
    app.increment("mia", 1).at("2026-03-03T00:00:30Z").await;

    assert_eq!(app.entry("mia", "achievedAt").await["achievedAt"], "2026-03-02T23:59:30Z");
    assert_eq!(app.increment("mia", 1).at("2026-03-03T00:00:31Z").refused().await, "BAD_USER_INPUT");
}

#[tokio::test]
async fn a_period_is_named_in_one_valid_way() {
    let app = TestApp::with_board_at(MONDAY_NOON, DAILY).await;

    assert_eq!(period(&app, "periodsAgo: 0").await, period(&app, "").await);
    for scope in [r#"periodsAgo: 1, at: "2026-03-01T00:00:00Z""#, "periodsAgo: -1", r#"at: "yesterday""#] {
        assert_eq!(app.refused_page(&format!("top(scope: {{{scope}}})")).await, "BAD_USER_INPUT", "{scope}");
    }
}

#[tokio::test]
async fn the_ends_of_time_are_no_internal_error() {
    let windows = r#"windows: [{key: "year", every: YEAR}, {key: "week", every: WEEK}, {key: "cron", cron: "* * * * *"}]"#;
    let app = TestApp::with_board_at(MONDAY_NOON, windows).await;

    for window in ["year", "week", "cron"] {
        for period in
            ["periodsAgo: 2147483647", r#"at: "0000-01-01T00:00:00Z""#, r#"at: "9999-12-30T00:00:00Z""#]
        {
            let read = format!(r#"{{ top(scope: {{window: "{window}", {period}}}) {{ totalCount }} }}"#);
            match app.try_ask(&read, json!({})).await {
                Ok(top) => assert_eq!(top["totalCount"], 0),
                Err(refusal) => {
                    assert!(!["INTERNAL", "UNAVAILABLE"].contains(&&*refusal.code), "{read}: {refusal:?}")
                }
            }
        }
    }
}

#[tokio::test]
async fn only_the_kept_periods_stay_readable() {
    let windows = r#"windows: [{key: "all"}, {key: "day", every: DAY, keepPeriods: 1}]"#;
    let app = TestApp::with_board_at(MONDAY_NOON, windows).await;
    app.increment("mia", 1).await;
    app.travel_to("2026-03-03T12:00:00Z").await;
    app.increment("mia", 2).await;
    assert_eq!(app.top_in(r#"window: "day", periodsAgo: 1"#).await, ["1 mia 1"]);

    app.travel_to("2026-03-04T00:00:00Z").await;
    assert_eq!(app.top_in(r#"window: "day", periodsAgo: 1"#).await, ["1 mia 2"]);
    assert_eq!(app.refused_page(r#"top(scope: {window: "day", periodsAgo: 2})"#).await, "NOT_FOUND");
    let monday = format!(r#"top(scope: {{window: "day", at: "{MONDAY_NOON}"}})"#);
    assert_eq!(app.refused_page(&monday).await, "NOT_FOUND");

    let late = app.increment("mia", 4).at(MONDAY_NOON).await;
    assert_eq!(column(&late["windows"], "/window"), ["all"]);
    assert_eq!(app.top().await, ["1 mia 7"]);
}

#[tokio::test]
async fn a_cursor_expires_with_its_period_unless_the_period_is_named() {
    let app = TestApp::with_board_at(MONDAY_NOON, DAILY).await;
    app.increment_each(&[("mia", 5), ("zoe", 3)]).await;
    let cursor = app.page("top(first: 1)").await.end;
    app.travel_to("2026-03-03T00:00:00Z").await;

    assert_eq!(app.refused_page(&format!("top(after: {cursor})")).await, "CURSOR_EXPIRED");
    assert_eq!(app.rows(&format!("top(after: {cursor}, scope: {{periodsAgo: 1}})")).await, ["2 zoe 3"]);
}

#[tokio::test]
async fn live_queries_turn_to_the_new_period_by_themselves() {
    let app = TestApp::with_board_at(MONDAY_NOON, DAILY).await;
    app.increment("mia", 5).await;
    let (mut today, mut yesterday) = (app.watch("top").await, app.watch("top(scope: {periodsAgo: 1})").await);
    let mut board = app.subscribe("board { windows { currentPeriod { startsAt } } }").await;
    assert_eq!(today.next_rows().await, ["1 mia 5"]);
    assert_eq!(yesterday.next_rows().await, NO_ROWS);
    board.next().await;

    app.stores.set_clock("2026-03-03T00:00:00Z");
    assert_eq!(today.next_rows().await, NO_ROWS);
    assert_eq!(yesterday.next_rows().await, ["1 mia 5"]);
    assert_eq!(board.next().await["windows"][0]["currentPeriod"]["startsAt"], "2026-03-03T00:00:00Z");
    assert_eq!(app.top().await, NO_ROWS);

    app.increment("zoe", 1).await;
    assert_eq!(today.next_rows().await, ["1 zoe 1"]);
}

#[tokio::test]
async fn hiding_and_removing_reach_ended_periods() {
    let app = TestApp::with_board_at(MONDAY_NOON, DAILY).await;
    app.increment_each(&[("mia", 5), ("zoe", 3), ("ann", 1)]).await;
    app.travel_to("2026-03-03T00:00:00Z").await;
    assert_eq!(app.top_in("periodsAgo: 1").await.len(), 3);

    app.hide("mia", true).await;
    assert_eq!(app.remove_score("zoe").await, true);
    assert_eq!(app.top_in("periodsAgo: 1").await, ["1 ann 1"]);
}
