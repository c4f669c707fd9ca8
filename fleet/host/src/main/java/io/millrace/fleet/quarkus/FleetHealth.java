package io.millrace.fleet.quarkus;

import io.millrace.fleet.health.Probes;
import io.millrace.fleet.stage.Problems;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;
import org.eclipse.microprofile.health.Startup;

/** The three probes. None fails a pod for what a restart cannot mend. */
@Singleton
public final class FleetHealth {
  private final Probes probes;
  private final Problems problems;

  FleetHealth(Probes probes, Problems problems) {
    this.probes = probes;
    this.problems = problems;
  }

  @Produces
  @Singleton
  @Startup
  HealthCheck started() {
    return () -> HealthCheckResponse.named("started").status(probes.hasStarted()).build();
  }

  @Produces
  @Singleton
  @Liveness
  HealthCheck alive() {
    return () -> HealthCheckResponse.named("alive").status(probes.isAlive()).build();
  }

  /** The reply lists every problem, even one that stops a single stream. */
  @Produces
  @Singleton
  @Readiness
  HealthCheck ready() {
    return () -> {
      HealthCheckResponseBuilder reply =
          HealthCheckResponse.named("ready").status(probes.isReady());
      problems.current().forEach(reply::withData);
      return reply.build();
    };
  }
}
