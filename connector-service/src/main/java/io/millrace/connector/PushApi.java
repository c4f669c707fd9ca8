package io.millrace.connector;

import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.io.InputStream;

/** Takes events over HTTP, as Tranquility did. It answers once they are durable. */
@Path("/v1/post")
@Produces(MediaType.APPLICATION_JSON)
public final class PushApi {
  private final Pushes pushes;

  /** Tranquility's reply. */
  public record Posted(Result result) {}

  /** Those that were not sent on cannot be decoded, and are kept as rejects. */
  public record Result(long received, long sent) {}

  PushApi(Pushes pushes) {
    this.pushes = pushes;
  }

  @POST
  @Path("{dataSource}")
  public Posted post(String dataSource, @Context HttpHeaders headers, InputStream body)
      throws IOException {
    PushedEvents events = pushes.push(dataSource, new PushRequest(headers::getHeaderString, body));
    return new Posted(new Result(events.count(), events.count() - events.undecodable()));
  }
}
