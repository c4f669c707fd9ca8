package io.millrace.connector;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.chunk.Framing;
import io.millrace.event.BadEventException;
import io.millrace.event.Decoder;
import io.millrace.event.Event;
import io.millrace.event.Flatten;
import io.millrace.fleet.protocol.Delivery;
import io.millrace.ingest.FramedDecoders;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Counts the events of a request as the parser will, without reading their fields. */
final class PushedEvents implements Decoder.Listener {
  private final String opening;
  private long count;
  private long undecodable;
  private String firstFault = "";

  PushedEvents(Pipeline pipeline, Delivery request) {
    String start =
        new String(request.body(), 0, Math.min(request.body().length, 200), UTF_8).strip();
    Format format = pipeline.format().payload();
    opening =
        start.startsWith("[")
                && !(format.hasMediaType("application/json")
                    || request.framing() instanceof Framing.JsonText)
            ? "text"
            : start;
    OptionalLong known = format.countEvents(request.body());
    if (request.framing() == null && known.isPresent()) {
      count = known.getAsLong();
    } else {
      Event noFields = new Event(List.of(), name -> false, Flatten.NONE, 0);
      new FramedDecoders(pipeline, noFields)
          .open(request.body(), null, request.framing(), this)
          .decode(0, request.body().length);
    }
  }

  long count() {
    return count;
  }

  long undecodable() {
    return undecodable;
  }

  /**
   * Why the request must be refused whole. After a broken element, the rest of a JSON array cannot
   * be told apart.
   */
  Optional<String> objection() {
    if (undecodable > 0 && (undecodable == count || opening.startsWith("["))) {
      return Optional.of(firstFault);
    }
    return count == 0 && !opening.matches("(\\[\\s*])?")
        ? Optional.of("the body holds none; is a line break missing after its header?")
        : Optional.empty();
  }

  @Override
  public void onEvent(int from, int to) {
    count++;
  }

  @Override
  public void onReject(int from, int to, BadEventException reason) {
    count++;
    if (undecodable++ == 0) {
      firstFault = reason.reason();
    }
  }
}
