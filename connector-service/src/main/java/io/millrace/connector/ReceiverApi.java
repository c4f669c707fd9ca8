package io.millrace.connector;

import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.io.InputStream;

/** Takes events over HTTP, as Druid's event receiver did. It answers once they are durable. */
@Path("/druid/worker/v1/chat")
@Produces(MediaType.APPLICATION_JSON)
public final class ReceiverApi {
  private final Pushes pushes;

  /** The reply. */
  public record Pushed(long eventCount) {}

  ReceiverApi(Pushes pushes) {
    this.pushes = pushes;
  }

  @POST
  @Path("{serviceName}/push-events")
  public Pushed push(String serviceName, @Context HttpHeaders headers, InputStream body)
      throws IOException {
    return new Pushed(
        pushes.push(serviceName, new PushRequest(headers::getHeaderString, body)).count());
  }
}
