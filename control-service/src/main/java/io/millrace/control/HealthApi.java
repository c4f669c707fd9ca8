package io.millrace.control;

import io.millrace.fleet.health.Probes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;

/** Druid's health check. */
@Path("/status/health")
@Produces(MediaType.APPLICATION_JSON)
public final class HealthApi {
  private final Probes probes;

  HealthApi(Probes probes) {
    this.probes = probes;
  }

  @GET
  public Response health() {
    boolean ready = probes.isReady();
    return Response.status(ready ? Response.Status.OK : Response.Status.SERVICE_UNAVAILABLE)
        .entity(ready)
        .build();
  }
}
