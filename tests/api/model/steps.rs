//! Every kind of operation, done to both the server and the model.

use rand::RngExt;

use super::board::{Entry, Event, Flavour};
use super::ranking::Scope;
use super::reads::assert_same;
use super::window::{Hour, ROLLING_HOURS, Window, instant};
use super::{Outdated, REFS, REGIONS, Run, USERS, User};
use crate::harness::*;

impl Run {
    pub async fn step(&mut self) {
        let (user, board) = (self.pick(&USERS), self.pick_board());
        match self.random.random_range(0..100) {
            0..48 => self.write(user, board).await,
            48..64 => self.write_batch().await,
            64..72 => self.void(board).await,
            72..80 => self.save_user(user).await,
            80..87 => self.toggle_hidden(user).await,
            87..92 => self.remove_score(user, board).await,
            92..94 => self.erase(user).await,
            94..99 => self.let_time_pass().await,
            _ => self.clear(board).await,
        }
        self.settle_regions(None);
    }

    fn settle_regions(&mut self, outdated: Outdated) {
        for board in &mut self.boards {
            board.settle_regions(&self.users, self.now, outdated);
        }
    }

    async fn send(&self, mutation: &str) -> Value {
        println!("hour {}: {mutation}", self.now);
        self.app.mutate(mutation).await
    }

    /// Renames or transfers the user in the model, and gives the `UserInput` that does the same.
    fn change_user(&mut self, id: &'static str, at: Hour) -> (String, Outdated) {
        self.sequence += 1;
        let name = format!("name {}", self.sequence);
        let region = (!self.one_in(5)).then(|| self.pick(&REGIONS));
        let attributes = format!(r#"attributes: [{{name: "region", value: {}}}]"#, json!(region));
        let rename = self.one_in(3);
        match self.users.get_mut(id) {
            Some(user) if rename => {
                user.name.clone_from(&name);
                (format!(r#"{{name: "{name}"}}"#), None)
            }
            Some(user) if user.stated_at > Some(at) => (format!("{{{attributes}}}"), Some(region)),
            Some(user) => {
                user.moves.extend((user.region != region).then_some((at, user.region)));
                if user.region != region || at < self.now {
                    user.stated_at = Some(at);
                }
                user.region = region;
                (format!("{{{attributes}}}"), None)
            }
            None => {
                let stated_at = (region.is_some() || at < self.now).then_some(at);
                self.users.insert(
                    id,
                    User { name: name.clone(), hidden: false, region, stated_at, moves: Vec::new() },
                );
                (format!(r#"{{name: "{name}", {attributes}}}"#), None)
            }
        }
    }

    /// Small values, so that ties are common. Trending sums are floating point, so there ties are avoided.
    fn random_write(&mut self, board: usize) -> (&'static str, Entry) {
        let (flavour, columns) = (self.boards[board].flavour, self.boards[board].lowest_first.len());
        let kind = if matches!(flavour, Flavour::Calendar | Flavour::Staged) {
            self.pick(&["INCREMENT", "SET", "BEST"])
        } else {
            "INCREMENT"
        };
        let score: i32 = match flavour {
            Flavour::Trending => self.random.random_range(-5_000..50_000).max(0),
            _ => self.random.random_range(-2..4),
        };
        let tiebreaks = (1..columns).map(|_| self.pick(&[-1, 0, 0, 0, 1])).collect();
        let lateness = if self.one_in(4) { self.random.random_range(1..60) } else { 0 };
        self.sequence += 1;
        (
            kind,
            Entry {
                score: score.into(),
                tiebreaks,
                sequence: self.sequence,
                at: self.now - lateness,
                stages: None,
            },
        )
    }

    /// Makes a change in the model. Gives its operator, value and options, and its `ScoreUpdate.windows`.
    fn change(
        &mut self,
        user: &'static str,
        index: usize,
    ) -> (&'static str, Value, String, Vec<(Scope, Value)>) {
        let (kind, written) = self.random_write(index);
        let stage = self.pick_stage(index);
        let saved = !self.users.contains_key(user) || self.one_in(8);
        let (input, mut outdated) =
            if saved { self.change_user(user, written.at) } else { ("null".into(), None) };
        // The model of a rolling window knows only voids that work it out again whole.
        let has_ref = self.boards[index].flavour != Flavour::Rolling && self.one_in(3);
        let reference = has_ref.then(|| self.pick(&REFS));
        let before = self.boards[index].clone();
        let region_then = self.users[user].region_before(|at| at > written.at);
        let is_replaced = |event: &Event| has_ref && event.reference == reference && !event.voided;
        if let Some(replaced) = before.events.iter().position(is_replaced) {
            self.boards[index].events[replaced].voided = true;
            let replaced = &before.events[replaced];
            self.record(index, "VOID", replaced.user);
            let is_same_moment = (replaced.user, replaced.written.at) == (user, written.at);
            if is_same_moment && !input.contains("attributes") && replaced.region != region_then {
                outdated = Some(replaced.region);
            }
        }
        let region = outdated.unwrap_or(region_then);
        let (board, now) = (&mut self.boards[index], self.now);
        let (value, tiebreaks) = (board.number(written.score), board.numbers(&written.tiebreaks));
        let Entry { sequence, at, .. } = written;
        let options = format!(
            r#"{{user: {input}, tiebreaks: {tiebreaks}, metadata: {sequence}, at: "{}", ref: {}, stage: {}}}"#,
            instant(at),
            json!(reference),
            json!(stage)
        );

        board.events.push(Event {
            kind,
            user,
            written,
            recorded_at: now,
            voided: false,
            reference,
            region,
            stage,
        });
        let update = |&window: &Window| {
            let scope = Scope { board: index, window, period: window.period(at), region: None, stage };
            let [old, new] = [&before, &*board].map(|board| board.ranked(scope, user, now));
            let mut update = json!({ "window": format!("{window:?}"), "score": board.number(new.as_ref().map_or(0.0, |new| new.score)) });
            // What a write reports about an entry that has faded is left open.
            if window != Window::Trending {
                update["previousScore"] = json!(old.as_ref().map(|old| board.number(old.score)));
                update["changed"] = json!(old.is_none_or(|old| board.compare(&old, &new.unwrap()).is_ne()));
            }
            (scope, update)
        };
        let updates = board.windows.iter().filter(|window| window.counts(at, now)).map(update).collect();
        self.settle_regions(outdated);
        (kind, value, format!(r#"userId: "{user}", board: "{}", options: {options}"#, before.id), updates)
    }

    async fn write(&mut self, user: &'static str, board: usize) {
        let before = self.boards[board].clone();
        let (kind, value, arguments, mut updates) = self.change(user, board);
        for (scope, update) in &mut updates {
            let ranking = self.ranking(*scope);
            update["rank"] = json!(ranking.position(user).map(|position| ranking.rank(position)));
        }
        let in_first_window = updates.first().filter(|(scope, _)| scope.window == before.windows[0]);
        let previous_rank =
            in_first_window.filter(|(scope, _)| scope.window != Window::Trending).map(|(scope, update)| {
                let previous = before.ranked(*scope, user, self.now).filter(|_| !update["rank"].is_null());
                json!(previous.map(|entry| self.ranking(*scope).rank_with(user, entry)))
            });
        let field = match kind {
            "INCREMENT" => "incrementScore(by",
            "SET" => "setScore(score",
            _ => "submitBestScore(score",
        };
        let key = json!(self.one_in(4).then(|| self.sequence.to_string()));
        let selection = "previousRank windows { window score previousScore changed rank }";
        let mutation = format!("{field}: {value}, {arguments}, idempotencyKey: {key}) {{ {selection} }}");
        for _ in 0..if key.is_null() { 1 } else { 2 } {
            let reply = self.send(&mutation).await;
            assert_updates(&reply, &updates);
            previous_rank.iter().for_each(|rank| assert_same(&reply["previousRank"], rank, "previousRank"));
        }
    }

    async fn write_batch(&mut self) {
        let before = (self.users.clone(), self.boards.clone());
        let (mut changes, mut updates) = (String::new(), Vec::new());
        for _ in 0..self.random.random_range(2..7) {
            let (user, board) = (self.pick(&USERS), self.pick_board());
            let (kind, value, arguments, windows) = self.change(user, board);
            changes += &format!("\n  {{operator: {kind}, value: {value}, {arguments}}}");
            updates.push(windows);
        }
        let mutation = |changes| {
            format!(
                "applyScores(changes: [{changes}]) {{ windows {{ window score previousScore changed }} }}"
            )
        };
        if self.one_in(4) {
            (self.users, self.boards) = before;
            let spoilt = mutation(changes + r#"{userId: "ghost", value: 1, board: "other"}"#);
            println!("refused: {spoilt}");
            assert_eq!(self.app.refused_mutation(&spoilt).await, "NOT_FOUND");
        } else {
            let reply = self.send(&mutation(changes)).await;
            for (n, windows) in updates.iter().enumerate() {
                assert_updates(&reply[n], windows);
            }
        }
    }

    async fn void(&mut self, board: usize) {
        let ids = self.compare_ledger(board).await;
        let mut chosen = Vec::new();
        let recent = ids.len().saturating_sub(20)..ids.len();
        for n in recent {
            let event = self.boards[board].events[n].clone();
            if !event.voided && !["VOID", "REMOVE"].contains(&event.kind) && self.one_in(6) {
                self.boards[board].events[n].voided = true;
                self.record(board, "VOID", event.user);
                println!("voiding {event:?}");
                chosen.push(&ids[n]);
            }
        }
        self.send(&format!(
            r#"voidScoreEvents(ids: {chosen:?}, board: "{}") {{ id }}"#,
            self.boards[board].id
        ))
        .await;
    }

    fn record(&mut self, board: usize, kind: &'static str, user: &'static str) {
        let written = Entry { at: self.now, sequence: self.sequence, ..Entry::default() };
        self.boards[board].events.push(Event {
            kind,
            user,
            written,
            recorded_at: self.now,
            ..Event::default()
        });
    }

    async fn save_user(&mut self, user: &'static str) {
        let (input, _) = self.change_user(user, self.now);
        self.send(&format!(r#"saveUser(id: "{user}", user: {input}) {{ id }}"#)).await;
    }

    /// Prefers showing to hiding, so that the boards stay full.
    async fn toggle_hidden(&mut self, id: &'static str) {
        let hidden = self.users.iter().find(|(_, user)| user.hidden).map(|(&id, _)| id);
        let id = hidden.filter(|_| !self.one_in(3)).unwrap_or(id);
        if let Some(user) = self.users.get_mut(id) {
            user.hidden = !user.hidden;
            let mutation = format!(r#"hideUser(id: "{id}", hidden: {}) {{ id }}"#, user.hidden);
            self.send(&mutation).await;
        }
    }

    async fn remove_score(&mut self, user: &'static str, index: usize) {
        let board = &self.boards[index];
        let has_entry = |&window: &Window| {
            window
                .readable_periods(self.now)
                .any(|period| board.entry(window, period, user, self.now).is_some())
        };
        let removed = self.send(&format!(r#"removeScore(userId: "{user}", board: "{}")"#, board.id)).await;
        assert_eq!(removed, board.windows.iter().any(has_entry));
        if removed == true {
            self.record(index, "REMOVE", user);
        }
    }

    async fn erase(&mut self, user: &'static str) {
        assert_eq!(
            self.send(&format!(r#"removeUser(id: "{user}")"#)).await,
            self.users.remove(user).is_some()
        );
        for board in &mut self.boards {
            board.events.retain(|event| event.user != user);
        }
    }

    async fn clear(&mut self, board: usize) {
        self.boards[board].events.clear();
        self.send(&format!(r#"clearBoard(id: "{}") {{ id }}"#, self.boards[board].id)).await;
    }

    async fn let_time_pass(&mut self) {
        self.now += self.pick(&[1, 5, 12, 24, 30]);
        if self.boards[0].flavour != Flavour::Rolling {
            return self.app.travel_to(&instant(self.now)).await;
        }
        // Expiry runs in the background. It is done when a last, old increment has left too.
        let last = self.now - ROLLING_HOURS - 1;
        self.app.increment("marker", 1).at(&instant(last)).await;
        self.app.travel_to(&instant(self.now)).await;
        let marker = r#"rank(userId: "marker", scope: {window: "Rolling"}) { rank }"#;
        eventually(async || self.app.query(marker).await, Value::Null).await;
        self.app.erase("marker").await;
    }
}

/// Compares the fields that the model has an opinion on.
fn assert_updates(reply: &Value, expected: &[(Scope, Value)]) {
    assert_eq!(reply["windows"].as_array().unwrap().len(), expected.len(), "{reply}");
    for (n, (_, update)) in expected.iter().enumerate() {
        for (field, value) in update.as_object().unwrap() {
            assert_same(&reply["windows"][n][field], value, &format!("{field} of {update}"));
        }
    }
}
