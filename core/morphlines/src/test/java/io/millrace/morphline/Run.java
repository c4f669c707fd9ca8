package io.millrace.morphline;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.morphline.solr.SolrLocator;
import io.millrace.morphline.solr.SolrUpdate;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Fields;
import org.kitesdk.morphline.stdio.AbstractParser;

/** A morphline that ran, and all that it gave. Records are kept as text, without attachments. */
public final class Run implements Receiver {
  public final List<String> records = new ArrayList<>();
  public final List<Record> raw = new ArrayList<>();
  public final List<Failure> failures = new ArrayList<>();
  public final List<SolrUpdate> updates = new ArrayList<>();
  public Outcome outcome;

  /** The commands start on line 2. */
  public static String config(String commands) {
    return "morphlines : [{ id : test, commands : [\n" + commands + "\n] }]";
  }

  public static Morphline compile(String commands) {
    return compile(commands, MorphlineOptions.trusted());
  }

  public static Morphline compile(String commands, MorphlineOptions options) {
    return Morphline.compile("test.conf", config(commands), options);
  }

  /** Text is attached as UTF-8, and anything else as it is. */
  public static Run of(String commands, Object body) {
    return of(compile(commands), body);
  }

  public static Run of(Morphline morphline, Object body) {
    Run run = new Run();
    Record input = new Record();
    input.put(Fields.ATTACHMENT_BODY, body instanceof String text ? text.getBytes(UTF_8) : body);
    try (Chain chain = morphline.start(run)) {
      chain.begin();
      chain.startSession();
      run.outcome = chain.process(input);
      chain.commit();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return run;
  }

  public List<String> reasons() {
    return failures.stream().map(Failure::reason).toList();
  }

  @Override
  public void accept(Record record) {
    raw.add(record.copy());
    Record shown = record.copy();
    AbstractParser.removeAttachments(shown);
    records.add(shown.toString());
  }

  @Override
  public void reject(Failure failure) {
    failures.add(failure);
  }

  @Override
  public void load(SolrLocator target, SolrUpdate update) {
    updates.add(update);
  }
}
