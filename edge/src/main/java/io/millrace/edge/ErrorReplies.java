package io.millrace.edge;

import io.millrace.fleet.admin.NotPublishedException;
import io.millrace.fleet.stage.Problems;
import io.millrace.spec.SpecException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.kafka.common.KafkaException;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.jspecify.annotations.Nullable;

/** Every failure is answered as Druid does, with {@code {"error": "..."}}. */
public final class ErrorReplies {
  /** The body of an error. */
  public record Failure(String error) {}

  @ServerExceptionMapper
  Response refused(SpecException refusal) {
    return reply(Response.status(Response.Status.BAD_REQUEST), refusal.getMessage());
  }

  @ServerExceptionMapper
  Response unavailable(KafkaException failure) {
    return reply(
        Response.status(Response.Status.SERVICE_UNAVAILABLE),
        "Kafka did not answer: " + Problems.describe(failure));
  }

  @ServerExceptionMapper({
    IOException.class,
    UncheckedIOException.class,
    NotPublishedException.class
  })
  Response unreachable(Exception failure) {
    return reply(Response.status(Response.Status.SERVICE_UNAVAILABLE), Problems.describe(failure));
  }

  @ServerExceptionMapper
  Response other(WebApplicationException failure) {
    String message = String.valueOf(failure.getMessage());
    return reply(
        Response.fromResponse(failure.getResponse()),
        message.startsWith("Unable to find matching target")
            ? "Millrace has no such call; /q/swagger-ui lists those that it has"
            : message);
  }

  private static Response reply(Response.ResponseBuilder reply, @Nullable String message) {
    return reply
        .type(MediaType.APPLICATION_JSON)
        .entity(new Failure(String.valueOf(message)))
        .build();
  }
}
