package io.millrace.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.tngtech.archunit.core.domain.JavaClass;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Topics, state and manifests name the kinds of their records. A class may be renamed, if {@link
 * JsonTypeName} keeps the name that is stored.
 */
class StoredNamesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      Message | StreamSpec Batch Pull Replay
      State | Running Suspended Terminated OffsetMove
      Message | Plan Lane RawChunk Bundle Packed Run Tick Flush Audit Audited Commit Abandon
      Message | Planned Failed Retired Counted Proposed Refused Held
      Identity | OfStorage OfTopic
      CatalogUpdate | Append Replace Based ForgetWatermark Rewrite Drop Restore Rollback Kill Tidy
      CatalogUpdate | Sweep SetRules NoteSpec NoteStart Adopt Open
      CommitPrecondition | Pulled Reread Replayed
      Shard | Hashed Ranged
      Partitioning | Hashed Ranged
      Framing | Messages AvroRecords TypedRows JsonText CsvText Rejected
      """)
  void everyNameThatWasStoredIsStillRead(String type, String names) {
    Class<?> family =
        ArchitectureTest.MAIN.stream()
            .filter(
                each ->
                    each.isAnnotatedWith(JsonTypeInfo.class) && each.getSimpleName().equals(type))
            .map(JavaClass::reflect)
            .findFirst()
            .orElseThrow();

    assertThat(storedNames(family)).contains(names.split(" "));
  }

  private static Stream<String> storedNames(Class<?> type) {
    if (type.isSealed()) {
      return Arrays.stream(type.getPermittedSubclasses()).flatMap(StoredNamesTest::storedNames);
    }
    JsonTypeName pinned = type.getAnnotation(JsonTypeName.class);
    return Stream.of(pinned == null ? type.getSimpleName() : pinned.value());
  }
}
