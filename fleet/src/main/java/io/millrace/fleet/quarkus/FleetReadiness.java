package io.millrace.fleet.quarkus;

import io.millrace.fleet.Fleet;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Readiness;

/** Ready when work can flow. The reply lists every problem, even one that stops a single stream. */
@Readiness
@Singleton
public final class FleetReadiness implements HealthCheck {
  private final Fleet fleet;

  FleetReadiness(Fleet fleet) {
    this.fleet = fleet;
  }

  @Override
  public HealthCheckResponse call() {
    HealthCheckResponseBuilder reply =
        HealthCheckResponse.named("millrace").status(fleet.isReady());
    fleet.problems().current().forEach(reply::withData);
    return reply.build();
  }
}
