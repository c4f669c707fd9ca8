package io.millrace.cli;

import io.millrace.fleet.Fleet;
import io.quarkus.arc.Unremovable;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import jakarta.inject.Singleton;

/** The Quarkus side of {@code serve}, in which all five services are beans. */
@Singleton
@Unremovable
public final class Serving implements QuarkusApplication {
  private final Fleet fleet;

  Serving(Fleet fleet) {
    this.fleet = fleet;
  }

  @Override
  public int run(String... args) {
    Messages.say(
        "serving: API at http://127.0.0.1:%s, Kafka at %s, segments under %s"
            .formatted(
                System.getProperty("quarkus.http.port"),
                fleet.settings().bootstrapServers(),
                fleet.settings().deepStorage()));
    Quarkus.waitForExit();
    return 0;
  }
}
