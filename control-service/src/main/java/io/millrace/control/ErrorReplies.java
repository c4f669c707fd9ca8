package io.millrace.control;

import static java.util.Objects.requireNonNullElse;

import io.millrace.fleet.Problems;
import io.millrace.spec.SpecException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import org.apache.kafka.common.KafkaException;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.jspecify.annotations.Nullable;

/** Every failure is answered as Druid does, with {@code {"error": "..."}}. */
public final class ErrorReplies {
  /** The body of an error. */
  public record Failure(String error) {}

  @ServerExceptionMapper
  Response refused(SpecException refusal) {
    return reply(Response.Status.BAD_REQUEST, refusal.getMessage());
  }

  @ServerExceptionMapper
  Response unavailable(KafkaException failure) {
    return reply(
        Response.Status.SERVICE_UNAVAILABLE, "Kafka did not answer: " + Problems.describe(failure));
  }

  @ServerExceptionMapper
  Response other(WebApplicationException failure) {
    return reply(failure.getResponse().getStatusInfo(), failure.getMessage());
  }

  private static Response reply(Response.StatusType status, @Nullable String message) {
    Failure body = new Failure(requireNonNullElse(message, status.getReasonPhrase()));
    return Response.status(status).type(MediaType.APPLICATION_JSON).entity(body).build();
  }
}
