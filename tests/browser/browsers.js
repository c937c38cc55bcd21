// Starts the machine's own Chromium and Firefox. Neither can resolve a name, so that no test can come to
// depend on the network.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
// Playwright 1.64. Later ones send `emulation.setMediaFeaturesOverride`, which Firefox ESR 153 refuses.
import { firefox } from 'playwright-for-firefox';

const OFFLINE_FIREFOX = {
  'network.dns.disabled': true,
  'network.trr.mode': 5,
  'network.proxy.type': 0,
  // The background services that Playwright leaves on.
  'network.captive-portal-service.enabled': false,
  'app.normandy.enabled': false,
  'browser.region.network.url': '',
  'dom.push.connection.enabled': false,
  'extensions.systemAddon.update.enabled': false,
  'services.settings.server': 'data:,#remote-settings-dummy/v1',
};

function findProgram(name, variable) {
  const candidates = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name));
  const program = process.env[variable] ?? candidates.find(existsSync);
  assert.ok(program, `Put ${name} on PATH, or name its binary in ${variable}.`);
  return program;
}

export function launchChromium(options) {
  return chromium.launch({
    ...options,
    executablePath: findProgram('chromium', 'RANKWIRE_TEST_CHROMIUM'),
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
}

export function launchFirefox() {
  return firefox.launch({
    // This channel speaks WebDriver BiDi. The usual one needs Playwright's own build of Firefox.
    channel: 'moz-firefox',
    executablePath: findProgram('firefox-esr', 'RANKWIRE_TEST_FIREFOX'),
    firefoxUserPrefs: OFFLINE_FIREFOX,
    // A release build ignores `services.settings.server` without this.
    env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: '1' },
  });
}
