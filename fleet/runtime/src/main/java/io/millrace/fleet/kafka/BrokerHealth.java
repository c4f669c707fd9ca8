package io.millrace.fleet.kafka;

import io.millrace.fleet.process.Lifecycle;
import io.millrace.fleet.stage.Problems;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;

/** Whether the broker answers. While it does not, that is one of the process's problems. */
public final class BrokerHealth {
  private static final String SUBJECT = "broker";

  private final Broker broker;
  private final String servers;
  private final Problems problems;
  private final Lifecycle lifecycle;

  public BrokerHealth(Broker broker, String servers, Problems problems, Lifecycle lifecycle) {
    this.broker = broker;
    this.servers = servers;
    this.problems = problems;
    this.lifecycle = lifecycle;
  }

  public boolean isLost() {
    return problems.current().containsKey(SUBJECT);
  }

  /** Asks the broker, and notes the result. */
  public void probe() {
    try {
      var unused = broker.clusterId();
      answered();
    } catch (KafkaException e) {
      failed(e);
    }
  }

  public void answered() {
    problems.clear(SUBJECT);
  }

  public void failed(KafkaException failure) {
    if (!lifecycle.isClosing()) {
      String cause =
          failure instanceof RetriableException ? "" : " (" + Problems.describe(failure) + ")";
      problems.report(SUBJECT, "cannot reach " + servers + cause + "; waiting for it");
    }
  }
}
