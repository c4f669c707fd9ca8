package io.millrace.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.ledger.Account;
import io.millrace.fleet.ledger.Counter;
import io.millrace.fleet.ledger.Job;
import io.millrace.fleet.wire.PipelineId;

/** What befalls a connector half way through its input. */
enum Mishap {
  KILL,
  DROPPED_CONNECTION;

  /** Runs a job whose input comes through a tap, and strikes once part of it has been parsed. */
  Account during(InProcessFleet fleet, Replica connector, Tap tap, long bytes, String spec) {
    tap.allow(bytes);
    PipelineId job = fleet.submitJob(spec);
    tap.awaitStall();
    Checkout.eventually("some rows")
        .until(() -> fleet.client().account(job).counts().get(Counter.READ) > 0);
    assertThat(fleet.client().account(job).job().phase()).isEqualTo(Job.Phase.READING);
    strike(connector, tap);
    return fleet.finish(job);
  }

  void strike(Replica connector, Tap tap) {
    if (this == KILL) {
      connector.kill();
      connector.start();
    }
    tap.cut();
  }
}
