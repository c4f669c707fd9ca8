package io.millrace.fleet.protocol;

import com.google.common.base.CaseFormat;
import com.google.common.hash.Hashing;
import org.apache.commons.lang3.StringUtils;

/**
 * The fleet's own topics. Each is named {@code <fleet>.<name>}, such as {@code millrace.rolled-up}.
 */
public enum Topic {
  /** Submitted specs. */
  SPECS(Kind.TABLE),
  /** Submitted tasks that change a catalog. */
  CHORES(Kind.TABLE),
  /** The files that jobs have yet to read. */
  SPLITS(Kind.SHARED_WORK),
  /** Chunks of files. */
  RAW(Kind.SHARED_WORK),
  /** Blocks on their way to roll-up. */
  PARSED(Kind.SHARED_WORK),
  /** Blocks on their way to a segment. */
  ROLLED_UP(Kind.SHARED_WORK),
  /** What every stage did, by datasource, for its coordinator. */
  REPORTS(Kind.SHARED_WORK),
  /** The state of each pipeline. */
  LEDGER(Kind.SHARED_TABLE),
  /** How far each partition has been processed. Unlike group offsets, these never expire. */
  CHECKPOINTS(Kind.SHARED_TABLE),
  /** Which epoch of each stream is open. */
  LIVE(Kind.SHARED_TABLE),
  /** What each replica of the realtime service holds. */
  REALTIME(Kind.TABLE),
  /** Which deep storage the fleet has, and which topic each stream has under a name. */
  IDENTITIES(Kind.TABLE),

  /** What is holding each process up. */
  NOTICES(Kind.TABLE),
  /** The latest rejected events, for other programs. The fleet keeps them in its catalogs. */
  REJECTS(Kind.FEED);

  /** How a topic is partitioned and cleaned. Only a feed expires by time. */
  public enum Kind {
    /** Many partitions, trimmed behind their reader. */
    SHARED_WORK,
    /** Many partitions, compacted. */
    SHARED_TABLE,
    /** One partition, compacted. */
    TABLE,
    /** One partition, kept for a week. */
    FEED
  }

  public final Kind kind;

  Topic(Kind kind) {
    this.kind = kind;
  }

  /**
   * Where a datasource's records go, counting round the partitions. A key goes by what stands
   * before its first slash, so all that is about one datasource lies together. It is part of the
   * format.
   */
  public static long slotOf(String key) {
    return Hashing.murmur3_32_fixed()
        .hashUnencodedChars(StringUtils.substringBefore(key, "/"))
        .asInt();
  }

  /** The partition that a key's slot falls on, among so many. */
  public static int partitionOf(String key, int partitions) {
    return Math.floorMod(slotOf(key), partitions);
  }

  public String nameIn(String fleet) {
    return fleet + "." + CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_HYPHEN, name());
  }
}
