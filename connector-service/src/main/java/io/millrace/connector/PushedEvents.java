package io.millrace.connector;

import io.millrace.fleet.wire.Delivery;
import io.millrace.format.BadEventException;
import io.millrace.format.Decoder;
import io.millrace.format.Decoders;
import io.millrace.format.Event;
import io.millrace.pipeline.Flatten;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import java.util.List;

/** Counts the events of a request as the parser will, without reading their fields. */
final class PushedEvents implements Decoder.Listener {
  private long count;
  private long undecodable;
  private String firstFault = "";

  /** A binary message is one event. */
  PushedEvents(Pipeline pipeline, Delivery request) {
    Format format = pipeline.format().payload();
    if (request.framing() == null
        && (format instanceof Format.Avro || format instanceof Format.Protobuf)) {
      count = 1;
    } else {
      Event noFields = new Event(List.of(), name -> false, Flatten.NONE, 0);
      new Decoders(pipeline, format, noFields)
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

  String firstFault() {
    return firstFault;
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
