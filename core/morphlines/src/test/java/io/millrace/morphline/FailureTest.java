package io.millrace.morphline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.kitesdk.morphline.api.Record;

class FailureTest {
  private static final String LINES = "{ readLine { charset : UTF-8 } }\n";
  private static final String DIGITS = "{ grok { expressions { message : \"(?<n>[0-9]+)\" } } }\n";

  @Test
  void tellsRecordsDropsAndFailuresApart() {
    Run run =
        Run.of(
            LINES
                + "{ if { conditions : [{ equals { message : skip } }], then : [{ dropRecord {} }] } }\n"
                + DIGITS,
            "1\nskip\nx\n2");

    assertThat(run.records).containsExactly("{message=[1], n=[1]}", "{message=[2], n=[2]}");
    assertThat(run.outcome).isEqualTo(new Outcome(2, 1, 1, run.failures.get(0)));
    assertThat(run.reasons()).containsExactly("grok (test.conf:4) did not accept it");
    assertThat(run.failures.get(0).ordinal()).isEqualTo(3);
  }

  @Test
  void countsAnInputThatNoReaderSplits() {
    assertThat(Run.of("{ dropRecord {} }", "").outcome).isEqualTo(new Outcome(0, 1, 0, null));
    assertThat(Run.of(LINES, "").outcome).isEqualTo(new Outcome(0, 1, 0, null));
    assertThat(Run.of("{ readLine {} }", "a").reasons())
        .singleElement()
        .asString()
        .contains("readLine", "Missing charset");
  }

  @Test
  void goesOnAfterAnException() {
    Run run = Run.of(LINES + "{ tryRules { rules : [{ commands : [" + DIGITS + "] }] } }", "x\n2");

    assertThat(run.records).containsExactly("{message=[2], n=[2]}");
    assertThat(run.reasons())
        .singleElement()
        .asString()
        .startsWith("tryRules (test.conf:3) failed");
  }

  @Test
  void blamesTheInnermostCommandOfABranchAndNoCondition() {
    Run run =
        Run.of(
            LINES + "{ if { conditions : [{ equals { a : b } }], else : [" + DIGITS + "] } }", "x");

    assertThat(run.failures).map(Failure::command).containsExactly("grok");
    assertThat(Run.of(LINES + "{ not { equals { message : x } } }", "x").failures)
        .map(Failure::command)
        .containsExactly("not");
  }

  @Test
  void aReaderInARuleOrConditionFailsAsInKite() {
    Run rules =
        Run.of(
            "{ tryRules { rules : [{ commands : ["
                + LINES
                + DIGITS
                + "] }, { commands : [{ readClob { charset : UTF-8 } }] }] } }",
            "1\nx\n2");
    Run condition =
        Run.of(
            "{ if { conditions : ["
                + LINES
                + DIGITS
                + "], then : [{ setValues { all : yes } }], else : ["
                + LINES
                + DIGITS
                + "] } }",
            "1\nx\n2");

    assertThat(rules.records).containsExactly("{message=[1], n=[1]}", "{message=[1\nx\n2]}");
    assertThat(rules.failures).isEmpty();
    assertThat(condition.records).containsExactly("{message=[1], n=[1]}", "{message=[2], n=[2]}");
    assertThat(condition.failures).hasSize(1);
  }

  @Test
  void aBadInnerRecordRejectsItsOuterOne() {
    Run run =
        Run.of(
            LINES
                + "{ setValues { _attachment_body : \"@{message}\" } }, { toByteArray { field : _attachment_body } }, { readJson {} }, { extractJsonPaths { paths { a : /a } } }, { removeFields { blacklist : [\"literal:message\"] } }",
            "{oops\n{\"a\":1}");

    assertThat(run.records).containsExactly("{a=[1]}");
    assertThat(run.failures).map(Failure::command).containsExactly("readJson");
  }

  @Test
  void endlessRecursionFailsTheRecordAndNotTheChain() {
    Run run =
        Run.of(
            LINES
                + "{ pipe { id : p, commands : [{ if { conditions : [{ equals { message : loop } }], then : [{ callParentPipe {} }] } }] } }\n"
                + DIGITS,
            "loop\nx\n1");

    assertThat(run.failures).hasSize(2);
    assertThat(run.failures.get(0).cause()).isInstanceOf(StackOverflowError.class);
    assertThat(run.records).containsExactly("{message=[1], n=[1]}");
  }

  @Test
  void aFailingReceiverReachesTheCallerThroughARuleThatCatches() throws IOException {
    IOException down = new IOException("down");
    List<String> seen = new ArrayList<>();
    Receiver receiver =
        new Receiver() {
          @Override
          public void accept(Record record) throws IOException {
            seen.add(record.toString());
            if (seen.size() == 1) {
              throw down;
            }
          }

          @Override
          public void reject(Failure failure) {
            seen.add(failure.reason());
          }
        };
    Chain chain =
        Run.compile(
                LINES
                    + "{ tryRules { catchExceptions : true, rules : [{ commands : ["
                    + DIGITS
                    + "] }, { commands : [{ dropRecord {} }] }] } }")
            .start(receiver);

    assertThatThrownBy(() -> chain.process("1\nx\n2".getBytes(UTF_8))).isSameAs(down);
    assertThat(chain.process("3".getBytes(UTF_8)).emitted()).isEqualTo(1);
    assertThat(seen).containsExactly("{message=[1], n=[1]}", "{message=[3], n=[3]}");
  }

  @Test
  void capturesStayOutOfARecordThatSomeoneElseHolds() {
    assertThat(Run.of(LINES + "{ if { conditions : [" + DIGITS + "] } }", "1").records)
        .containsExactly("{message=[1]}");
    assertThat(
            Run.of(
                    LINES
                        + "{ java { code : \"child.process(record); return child.process(record);\" } }\n"
                        + DIGITS,
                    "1")
                .records)
        .containsExactly("{message=[1], n=[1]}", "{message=[1], n=[1]}");
  }

  @Test
  void eachChainHasItsOwnState() {
    Morphline morphline = Run.compile(LINES + "{ head { limit : 1 } }");

    assertThat(Run.of(morphline, "a\nb").records).containsExactly("{message=[a]}");
    assertThat(Run.of(morphline, "c\nd").records).containsExactly("{message=[c]}");
  }
}
