package io.millrace.fleet.rejects;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.millrace.fleet.protocol.Reset;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The offsets that streams were reset to read again. The stream then stores or rejects each event
 * anew, so its earlier reject no longer stands.
 */
final class Rereads {

  /** Oldest first, by datasource and partition. */
  private final ListMultimap<List<String>, Reset> resets = ArrayListMultimap.create();

  private final Set<String> datasources = new HashSet<>();

  Rereads(Collection<Reset> all) {
    for (Reset reset : all.stream().sorted(Comparator.comparingLong(Reset::time)).toList()) {
      resets.put(List.of(reset.datasource(), reset.topic() + "-" + reset.partition()), reset);
      datasources.add(reset.datasource());
    }
  }

  boolean hasAny(String datasource) {
    return datasources.contains(datasource);
  }

  /**
   * Whether a stream has read a rejected event again, or is going to.
   *
   * @param rejectedBefore an offset of the rejects topic that the event was first listed before
   * @param asOf later resets do not count
   */
  boolean readsAgain(Reject reject, long rejectedBefore, long asOf) {
    String datasource = reject.id().datasource();
    RecordOrigin origin = hasAny(datasource) ? RecordOrigin.of(reject).orElse(null) : null;
    if (origin == null) {
      return false;
    }
    long offset = origin.offset();
    boolean ahead = false;
    for (Reset reset : resets.get(List.of(datasource, origin.partition()))) {
      if (reset.rejectsEnd() < rejectedBefore || reset.time() > asOf) {
        continue;
      }
      boolean reached = ahead && offset < reset.from();
      if (reached || reset.newTopic()) {
        return reached;
      }
      ahead = offset >= reset.to();
    }
    return ahead;
  }
}
