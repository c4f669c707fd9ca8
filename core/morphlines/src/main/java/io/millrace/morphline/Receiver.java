package io.millrace.morphline;

import io.millrace.morphline.solr.SolrLocator;
import io.millrace.morphline.solr.SolrUpdate;
import java.io.IOException;
import org.kitesdk.morphline.api.Record;

/**
 * Takes what a morphline gives, on the thread that feeds it. Whatever a method throws ends the
 * input and reaches the caller; it never becomes a reject.
 */
public interface Receiver {
  /** A record left the last command. Copy it to keep it: a user's command may change it again. */
  void accept(Record record) throws IOException;

  void reject(Failure failure) throws IOException;

  /** Called by {@code loadSolr}. A receiver that batches flushes after {@link Chain#commit}. */
  default void load(SolrLocator target, SolrUpdate update) throws IOException {
    throw new IOException("loadSolr has no Solr to send to");
  }

  /** A record left a command, at any depth. */
  default void trace(String command, String location, Record record) {}
}
