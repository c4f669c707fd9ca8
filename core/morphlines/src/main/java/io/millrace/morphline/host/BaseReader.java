package io.millrace.morphline.host;

import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Fields;
import org.kitesdk.morphline.stdio.AbstractParser;

/** Kite's base class for readers, built from a site. */
public abstract class BaseReader extends AbstractParser {
  protected final Site site;
  protected final Flow flow;

  protected BaseReader(Site site) {
    super(site.builder(), site.config(), site.parent(), site.child(), site.host());
    this.site = site;
    flow = site.host().flow();
  }

  /** A new record with the input's fields, but not its attachment. */
  protected static Record offspring(Record input) {
    Record record = new Record();
    if (input.getFields().size() > 1) {
      record.getFields().putAll(input.getFields());
      removeAttachments(record);
    }
    return record;
  }

  protected final boolean emit(Record record) {
    incrementNumRecords();
    return getChild().process(flow.handOver(record));
  }

  /** Gives a record whose attachment is an object in memory. */
  protected final boolean emit(Record input, @Nullable Object body, String mimeType) {
    Record record = offspring(input);
    record.put(Fields.ATTACHMENT_BODY, body);
    record.put(Fields.ATTACHMENT_MIME_TYPE, mimeType);
    return emit(record);
  }

  /** Rejects one piece of the attachment. If this returns, reading goes on. */
  protected final void reject(Record input, String piece, RuntimeException cause) {
    Record remains = offspring(input);
    remains.replaceValues(Fields.MESSAGE, piece);
    flow.unreadable(site, remains, cause);
  }
}
