package io.millrace.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import io.millrace.morphline.Failure;
import io.millrace.morphline.Receiver;
import io.millrace.morphline.solr.SolrLocator;
import io.millrace.morphline.solr.SolrUpdate;
import io.millrace.query.output.JsonLinesPrinter;
import io.millrace.solr.Refusal;
import io.millrace.solr.SolrBatches;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.kitesdk.morphline.api.Record;

/** Records go to standard output, each as an object of arrays; rejects go to standard error. */
final class MorphlineOutput implements Receiver, AutoCloseable {
  private static final int SHOWN_CHARACTERS = 500;

  private final JsonGenerator json = JsonLinesPrinter.generator(new StandardOutput());
  private final boolean trace;
  private final boolean keepGoing;
  private final SolrBatches solr = new SolrBatches(this::refused);
  private long refusedBySolr;

  MorphlineOutput(boolean trace, boolean keepGoing) throws IOException {
    this.trace = trace;
    this.keepGoing = keepGoing;
  }

  @Override
  public void accept(Record record) {
    try {
      json.writeStartObject();
      for (Map.Entry<String, Collection<Object>> field :
          new TreeMap<>(record.getFields().asMap()).entrySet()) {
        if (!field.getKey().startsWith("_attachment_")) {
          json.writeArrayFieldStart(field.getKey());
          for (Object value : field.getValue()) {
            json.writeObject(
                value instanceof Number || value instanceof Boolean
                    ? value
                    : String.valueOf(value));
          }
          json.writeEndArray();
        }
      }
      json.writeEndObject();
      json.writeRaw('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void reject(Failure failure) {
    String message =
        (failure.ordinal() == 0 ? "the input" : "record " + failure.ordinal())
            + ": "
            + failure.reason()
            + ": "
            + StringUtils.abbreviate(failure.record().toString(), SHOWN_CHARACTERS);
    if (failure.cause() != null && !keepGoing) {
      throw new CommandException(
          message + (failure.ordinal() == 0 ? "" : "; --keep-going reads on"));
    }
    Messages.warn("rejected " + message);
  }

  @Override
  public void load(SolrLocator target, SolrUpdate update) throws IOException {
    solr.add(target, update);
  }

  /** Sends what is left, and returns how many updates Solr has refused in all. */
  long flushSolr() throws IOException {
    solr.flush();
    return refusedBySolr;
  }

  private void refused(Refusal refusal) {
    refusedBySolr++;
    Messages.warn(
        "Solr refused "
            + StringUtils.abbreviate(refusal.update().toString(), SHOWN_CHARACTERS)
            + ": "
            + refusal.reason());
  }

  @Override
  public void trace(String command, String location, Record record) {
    if (trace) {
      Messages.say(command + " (" + location + "): " + record);
    }
  }

  @Override
  public void close() {
    try {
      json.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
