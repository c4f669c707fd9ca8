package io.millrace.fleet.settings;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Set as properties, such as {@code millrace.state-dir}, or as {@code MILLRACE_STATE_DIR}. */
@ConfigMapping(prefix = "millrace")
public interface FleetSettings {
  /** Starts the name of every topic and group, so that fleets can share a cluster. */
  @WithDefault("millrace")
  String name();

  @WithDefault("127.0.0.1:9092")
  String bootstrapServers();

  /** Other addresses by which specs may name the fleet's cluster. */
  Optional<List<String>> bootstrapAliases();

  KafkaSecurity kafkaSecurity();

  /** More properties for every Kafka client. */
  Map<String, String> clientProperties();

  /** The partitions of each work topic when it is created, and so the most replicas of a stage. */
  @WithDefault("12")
  int partitions();

  /** A folder, {@code s3://bucket/prefix}, or a URI that a plugin serves. */
  @WithDefault("millrace-data/deep-storage")
  String deepStorage();

  /** The options of that kind of storage. */
  Map<String, String> storage();

  Optional<Path> pluginsDir();

  /**
   * A name that this replica keeps across restarts, so that it gets its partitions straight back.
   */
  Optional<String> memberId();

  /** Other replicas that keep a copy of each task's state. */
  @WithDefault("0")
  int standbyReplicas();

  /** RocksDB and scratch files. Each replica needs its own; losing it loses nothing. */
  @WithDefault("millrace-data/state")
  Path stateDir();

  /** Processing pauses while the disk of the state folder has less room than this. */
  @WithDefault("256")
  long minFreeDiskMib();

  /**
   * How often a stream publishes, unless its spec says otherwise. Without it, that depends on
   * whether Druid sees its live rows.
   */
  Optional<Duration> publishPeriod();

  @WithDefault("PT1S")
  Duration commitInterval();

  Upkeep upkeep();

  Druid druid();

  Query query();

  RealtimeSettings realtime();

  /** Pushing to a datasource is refused while this much of what it was sent is unparsed. */
  @WithDefault("1024")
  long pushBacklogMib();

  /** The folders that a spec sent to the API may read. On loopback, the current one by default. */
  Optional<List<Path>> fileRoots();

  /** What {@code serve} keeps from such specs: its topics, and the specs on its command line. */
  Optional<List<Path>> privateFiles();

  /** The hosts and buckets that a spec sent to the API may reach. */
  Optional<List<String>> allowedHosts();

  /** The environment variables that a spec sent to the API may use as secrets. */
  Optional<List<String>> allowedVariables();

  /** The folders of this machine that a spec sent to the API may write to. */
  Optional<List<Path>> outputRoots();

  /** Whether a morphline sent to the API may hold Java code. */
  @WithDefault("false")
  boolean allowCode();

  /** The ports on which a spec sent to the API may take Flume's events. */
  Optional<List<String>> flumePorts();

  /** The address that those ports listen on. */
  @WithDefault("127.0.0.1")
  String flumeHost();

  /** The only addresses and networks that may send to them. */
  Optional<List<String>> flumeSenders();

  FlumeTls flumeTls();

  /** The API's tokens. Without them it listens only on loopback. */
  Optional<Path> apiTokensDir();

  /** Supervisor specs that the control service applies when it starts. */
  Optional<Path> specsDir();

  /** What becomes of segments once they are published, and of tasks once they have ended. */
  interface Upkeep {
    /** Whether streams' segments are merged in the background. */
    @WithDefault("true")
    boolean compaction();

    /** An interval that has had no new rows for this long is merged whole. */
    @WithDefault("PT10M")
    Duration settleAfter();

    /** How long a replacing job, a replay, a drop or a compaction task can be rolled back. */
    @WithDefault("P7D")
    Duration keepReplaced();

    /** How long the files that background compaction merged stay, for Druid to move off them. */
    @WithDefault("PT1H")
    Duration keepCompacted();

    /** An upload that is still not committed at this age is deleted. */
    @WithDefault("P1D")
    Duration orphanAge();

    /** How long a reject is kept. Without it, one stays until it is replayed or deleted. */
    Optional<Duration> keepRejects();

    /** How long a task is remembered after it has ended. */
    @WithDefault("P30D")
    Duration keepTasks();
  }

  /** TLS on Flume's ports. The files are in PEM. */
  interface FlumeTls {
    Optional<Path> certificateFile();

    /** Unencrypted PKCS #8. */
    Optional<Path> keyFile();

    /** If it is set, a sender needs a certificate from one of these authorities. */
    Optional<Path> clientCaFile();
  }

  /** The limits of SQL over HTTP. */
  interface Query {
    @WithDefault("PT30S")
    Duration timeLimit();

    /** Of the whole process that runs it. */
    @WithDefault("768")
    long memoryMib();
  }

  /** The Druid that serves the segments. */
  interface Druid {
    /** The JDBC address of its metadata store. Writers publish to it. */
    Optional<String> metadataUrl();

    Optional<String> user();

    Optional<Path> passwordFile();

    /** Its {@code druid.metadata.storage.tables.base}. */
    @WithDefault("druid")
    String tableBase();

    /** The control service asks it what is loaded. */
    Optional<URI> coordinatorUrl();

    /** Holds {@code user:password}. */
    Optional<Path> coordinatorCredentialsFile();

    /** Its {@code druid.zk.service.host}. The realtime service announces itself there. */
    Optional<String> zookeeper();

    /** Its {@code druid.zk.paths.base}. */
    @WithDefault("/druid")
    String zookeeperBasePath();

    /** Druid's queries fail for this long after a replica of the realtime service is killed. */
    @WithDefault("PT6S")
    Duration zookeeperSessionTimeout();

    /** Holds {@code user:password}, for ZooKeeper's digest login. */
    Optional<Path> zookeeperCredentialsFile();

    Kubernetes kubernetes();

    /** The tier of the realtime service. The Brokers must watch it. */
    @WithDefault("_default_tier")
    String tier();

    /** Whether live columns are announced, which centralized schemas need and Druid 28 refuses. */
    @WithDefault("true")
    boolean announceSchemas();

    /** Whether the realtime service announces itself to this Druid. */
    default boolean hasDiscovery() {
      return zookeeper().isPresent() || kubernetes().clusterIdentifier().isPresent();
    }
  }

  /** Druid's discovery through the labels of pods. */
  interface Kubernetes {
    /** Druid's {@code druid.discovery.k8s.clusterIdentifier}. It turns this discovery on. */
    Optional<String> clusterIdentifier();

    /** Of this pod, and so of Druid. The service account's by default. */
    Optional<String> namespace();

    Optional<String> podName();

    @WithDefault("https://kubernetes.default.svc")
    URI apiUrl();

    /** Holds the service account's {@code token}, {@code ca.crt} and {@code namespace}. */
    @WithDefault("/var/run/secrets/kubernetes.io/serviceaccount")
    Path accountDir();
  }
}
