"""The arena's speed and memory, beside the same agents in a plain AEC loop.

python benchmarks/arena.py
"""

from hotdog_agents import bench, load_agent
from hotdog_env import hotdog_v1
from timing import describe_machine, fresh_process, rates, verdict

AGENTS = ["threshold:6", "threshold:14"]
env = hotdog_v1.env()
seated = dict(zip(env.possible_agents, map(load_agent, AGENTS), strict=True))


def aec_game() -> int:
    env.reset()
    for agent in env.agent_iter():
        seen, _, terminated, truncated, _ = env.last()
        if terminated or truncated:
            env.step(None)
        else:
            rows = seen["observation"][None], seen["action_mask"][None]
            env.step(seated[agent].probabilities(*rows).argmax())
    return 1


def alone(agents: list[str], options: str) -> tuple[float, float]:
    code = f"from hotdog_agents import bench; bench({agents}, {options})"
    seconds, megabytes, _ = fresh_process(code)
    print(f"bench({agents}, {options}): {seconds:.1f} s, {megabytes:.0f} MB")
    return seconds, megabytes


if __name__ == "__main__":
    describe_machine()
    found = rates({"arena": lambda: bench(AGENTS, games=32_768).games, "AEC": aec_game}, turns=5)
    print(f"games a second: arena {found['arena']:,.0f}, AEC loop {found['AEC']:,.0f}")
    verdict("the arena over the AEC loop", found["arena"] / found["AEC"], 30)
    few, many = (alone(AGENTS, f"games={games}") for games in (100_000, 1_000_000))
    verdict("a million games", many[0], 30, False, " s")
    print(f"=> memory at a million games over that at 100,000: {many[1] / few[1]:.2f}x")
    print(
        f"=> two workers over one: {many[0] / alone(AGENTS, 'games=1000000, workers=2')[0]:.2f}x\n"
    )
    optimal = alone(["optimal", "optimal"], "'no-refill', games=100_000")
    verdict("100,000 games of optimal without refill", optimal[0], 60, False, " s")
    alone(["optimal", "odds"], "'standard', games=100_000")
