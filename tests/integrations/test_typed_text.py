import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_toolkit.integrations.typed_text import typed_text

TASK = "shrink the docker image"


@pytest.mark.parametrize(
    "message",
    [
        "<task-notification>\n<summary>docker done</summary>\n</task-notification>\nRead the file",
        '<teammate-message teammate_id="a">build the docker image',
        '<cross-session-message from="b">docker</cross-session-message>',
        'Another session sent this:\n<teammate-message id="a">docker</teammate-message>\nReply.',
        '<channel source="chat">docker</channel>',
        "<subagent_notification>docker</subagent_notification>",
        "<error-notification>docker</error-notification>",
        "<turn_aborted>docker</turn_aborted>",
        "<never-seen-wrapper>docker</never-seen-wrapper>",
        "<system-reminder>a</system-reminder><task-notification>b</task-notification> docker",
        "<command-name>/docker</command-name>\n<command-args>image</command-args>",
        "<local-command-stdout>docker</local-command-stdout>",
        "<bash-input>docker ps</bash-input>",
        "<skill>\n<name>docker</name>\n</skill>",
        "<environment_context>\n<cwd>/docker</cwd>\n</environment_context>",
        "This session is being continued from a previous conversation. Docker was discussed.",
        "[Request interrupted by user for tool use]",
        "Base directory for this skill: /skills/docker\n\n# Docker",
        "Stop hook feedback:\n[lint]: docker failed",
        "PostToolUse:Edit hook blocking error: docker",
        "[SYSTEM NOTIFICATION] docker finished",
        "[System: docker finished]",
        "[Scheduled task: nightly] build docker",
        "[Background task finished] docker",
        "[Message from teammate ada] docker",
        "<reminder>docker</reminder>",
        "---\nname: docker\ndescription: Builds images.\n---\n# Docker",
        "/review docker",
        "/speckit.plan docker",
        "  \n",
    ],
)
def test_no_person_typed_it(message):
    assert typed_text(message) == ""


@pytest.mark.parametrize(
    "message",
    [
        f"<system-reminder>terraform</system-reminder>\n{TASK}",
        f"{TASK}\n<system-reminder>terraform\n</system-reminder>",
        f"{TASK} <system-reminder>terraform</system-reminder>",
        f"<ide_opened_file>main.tf</ide_opened_file><ide_selection>plan</ide_selection>{TASK}",
        f"<system_instruction>terraform</system_instruction>\n\n{TASK}",
        f"<never_seen>terraform</never_seen>\r\n{TASK}",
        f"<user_query>\n{TASK}\n</user_query>",
        f"{TASK}\n--- Content from referenced files ---\nterraform\n--- End of content ---",
        f"{TASK}\n--- Content from referenced files ---\n<task-notification>",
        f"# Context from my IDE setup:\n\nmain.tf\n\n## My request for Codex:\n{TASK}",
        f"[Request interrupted by user]\n{TASK}",
        f"[Image #1] {TASK}",
        f"<attachments>main.tf</attachments>\n{TASK}",
        f"{TASK}\n<reminder>\nterraform\n</reminder>",
        f"{TASK}\n\n<open_files>main.tf</open_files>",
        f"{TASK}\n<new-diagnostics>main.tf</new-diagnostics>",
    ],
)
def test_what_the_agent_added_is_dropped(message):
    assert typed_text(message) == TASK


@pytest.mark.parametrize(
    "message",
    [
        "/var/lib/docker is full",
        "<task>shrink the image</task>",
        "<div>hello</div> is not centred",
        "why is <my-button> not rendered?",
        "this fails:\n<my-button>ok</my-button>",
        "what does a <task-notification> tag do?",
        "[systemd] the unit fails",
        "The image is 2 GB.\n## My request\nshrink it",
        "[WIP] write the changelog",
        "[Task] write the changelog",
        "[] is returned for every query",
        "[system design] a link shortener",
        "[Automated tests] are flaky",
        "[Image optimization] shrink the PNGs",
        "/tmp is full",
        "/index.html is slow",
        "/search?q=1 fails",
        "<my-button> is not rendered",
        "<skill-name> is a placeholder; fill it in",
        "<Notification /> does not show",
        "<Transition from='a' to='b'> flickers",
        "<message>hello</message> fails validation",
        "The server received this:\n<message>hello</message>\nparse it",
        "<task_description>write tests</task_description>\n<output_format>diff</output_format>",
        "---\nname: CI\non: push\nwhy does this workflow fail?",
        "React hook error: Invalid hook call",
        "Continue from where you left off and write the changelog",
        "my pre-commit hook error: it never runs",
        "System: Ubuntu 24.04. The docker daemon does not start",
    ],
)
def test_typed_text_is_left_alone(message):
    assert typed_text(message) == message


def test_a_pasted_error_stays():
    assert "OOMKilled" in typed_text("<pasted_content>OOMKilled</pasted_content>\nwhy?")


@given(st.lists(st.sampled_from(["<a-b>", "</a-b>", "<ide_x>", "<", ">", "\n", "[", "x", " "])))
def test_it_only_ever_takes_away(pieces):
    message = "".join(pieces)
    remaining = iter(message)
    assert all(character in remaining for character in typed_text(message))
