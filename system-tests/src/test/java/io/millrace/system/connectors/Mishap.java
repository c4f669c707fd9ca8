package io.millrace.system.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Replica;

/** What befalls a connector half way through its input. */
enum Mishap {
  KILL,
  DROPPED_CONNECTION;

  /** Runs a job whose input comes through a tap, and strikes once part of it has been parsed. */
  PipelineState during(InProcessFleet fleet, Replica connector, Tap tap, long bytes, String spec) {
    tap.allow(bytes);
    PipelineId job = fleet.submitJob(spec);
    tap.awaitStall();
    Checkout.eventually("some rows")
        .until(() -> fleet.client().state(job).counts().get(Counter.READ) > 0);
    assertThat(fleet.client().state(job).job().phase()).isEqualTo(Job.Phase.READING);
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
