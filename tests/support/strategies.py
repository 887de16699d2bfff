from hypothesis import strategies as st

RULE_SETS = st.fixed_dictionaries(
    {},
    optional={
        "variant": st.sampled_from(["standard", "no-commission", "ez"]),
        "tie_pays": st.sampled_from([7, 8, 9]),
        "commission": st.sampled_from(["0.05", "0.04", "0.0275", "0"]),
        "commission_step": st.sampled_from(["0.25", "1.00"]),
        "commission_due": st.sampled_from(["at-payout", "marked"]),
    },
)
