# Model-labelled, by reading each repository before Rook was run on it.
# An agent is a framework's agent object, a graph or loop that calls a model with tools or carries a conversation, a
# Claude Code agent file, or an MCP server that no agent of the repository starts. Tests are left out.
# A library's ready-made tool is named by its class. Tools that exist only at run time are not labelled.
- repository: openai/openai-cs-agents-demo
  commit: bd7bfca0f5abf50529370814c3e7c88542011925
  agents:
    - {file: python-backend/airline/agents.py, name: Seat and Special Services Agent, tools: [update_seat, assign_special_service_seat, display_seat_map]}
    - {file: python-backend/airline/agents.py, name: Flight Information Agent, tools: [flight_status_tool, get_matching_flights]}
    - {file: python-backend/airline/agents.py, name: Booking and Cancellation Agent, tools: [cancel_flight, get_matching_flights, book_new_flight]}
    - {file: python-backend/airline/agents.py, name: Refunds and Compensation Agent, tools: [issue_compensation, faq_lookup_tool]}
    - {file: python-backend/airline/agents.py, name: FAQ Agent, tools: [faq_lookup_tool]}
    - {file: python-backend/airline/agents.py, name: Triage Agent, tools: [get_trip_details]}
    - {file: python-backend/airline/guardrails.py, name: Relevance Guardrail, tools: []}
    - {file: python-backend/airline/guardrails.py, name: Jailbreak Guardrail, tools: []}
- repository: openai/openai-realtime-agents
  commit: b80e22706fbd3fefad3ca78aceb43fbd0ec95a92
  agents:
    - {file: src/app/agentConfigs/chatSupervisor/index.ts, name: chatAgent, tools: [getNextResponseFromSupervisor]}
    - {file: src/app/agentConfigs/chatSupervisor/supervisorAgent.ts, tools: [lookupPolicyDocument, getUserAccountInfo, findNearestStore]}
    - {file: src/app/agentConfigs/customerServiceRetail/authentication.ts, name: authentication, tools: [authenticate_user_information, save_or_update_address, update_user_offer_response]}
    - {file: src/app/agentConfigs/customerServiceRetail/returns.ts, name: returns, tools: [lookupOrders, retrievePolicy, checkEligibilityAndPossiblyInitiateReturn]}
    - {file: src/app/agentConfigs/customerServiceRetail/sales.ts, name: salesAgent, tools: [lookupNewSales, addToCart, checkout]}
    - {file: src/app/agentConfigs/customerServiceRetail/simulatedHuman.ts, name: simulatedHuman, tools: []}
    - {file: src/app/agentConfigs/simpleHandoff.ts, name: haikuWriter, tools: []}
    - {file: src/app/agentConfigs/simpleHandoff.ts, name: greeter, tools: []}
- repository: openai/openai-support-agent-demo
  commit: 9141e75fc347f2c3617a76e709e76fdec1f54714
  agents:
    - {file: app/api/turn_response/route.ts, tools: [file_search, get_order, get_order_history, cancel_order, reset_password, send_replacement, create_refund, issue_voucher, create_return, create_complaint, create_ticket, update_info]}
- repository: langchain-ai/react-agent
  commit: d89d249c2a768e8b166c7c4e3bfeff2c73acb00f
  agents:
    - {file: src/react_agent/graph.py, tools: [search]}
- repository: langchain-ai/react-agent-js
  commit: 39f5b5fc8d0b344eae2229c2217896f113282b4c
  agents:
    - {file: src/react_agent/graph.ts, tools: [TavilySearchResults]}
- repository: langchain-ai/langchain-nextjs-template
  commit: 6651b0bd697b3cc59518c28d2a047af23daa6de3
  agents:
    - {file: app/ai_sdk/agent/action.ts, tools: [TavilySearch]}
    - {file: app/ai_sdk/tools/action.ts, tools: [get_weather]}
    - {file: app/api/chat/agents/route.ts, tools: [Calculator, SerpAPI]}
    - {file: app/api/chat/retrieval_agents/route.ts, tools: [search_latest_knowledge]}
    - {file: app/langgraph/agent/agent.ts, tools: []}
- repository: vercel/ai-chatbot
  commit: 9d5d8a3ea7968522a37ab1cc145a6c0ef8a9dd2e
  agents:
    - {file: app/(chat)/api/chat/route.ts, tools: [getWeather, createDocument, updateDocument, requestSuggestions]}
- repository: vercel-labs/ai-sdk-preview-rag
  commit: b9399d53f8a204cce6a5fe76d98bb0a329851c5f
  agents:
    - {file: app/(preview)/api/chat/route.ts, tools: [addResource, getInformation, understandQuery]}
- repository: mastra-ai/template-deep-research
  commit: 8a33c09983f55d1fc75152b64e4ff486ad50fc86
  agents:
    - {file: src/mastra/agents/evaluationAgent.ts, name: Evaluation Agent, tools: []}
    - {file: src/mastra/agents/learningExtractionAgent.ts, name: Learning Extraction Agent, tools: []}
    - {file: src/mastra/agents/reportAgent.ts, name: Report Agent, tools: []}
    - {file: src/mastra/agents/researchAgent.ts, name: Research Agent, tools: [webSearchTool, evaluateResultTool, extractLearningsTool]}
    - {file: src/mastra/agents/webSummarizationAgent.ts, name: Web Content Summarization Agent, tools: []}
- repository: mastra-ai/template-text-to-sql
  commit: 7c3a589d281897963d7c401b80ae0d388b36846a
  agents:
    - {file: src/mastra/agents/sql-agent.ts, name: SQL Agent, tools: [databaseIntrospectionTool, databaseSeedingTool, sqlGenerationTool, sqlExecutionTool]}
    - {file: src/mastra/agents/sql-generation-agent.ts, name: SQL Generation Agent, tools: []}
- repository: tonykipkemboi/resume-optimization-crew
  commit: 46a5d3283c5e0dd76d02b71d0e6862db4e1404b6
  agents:
    - {file: src/resume_crew/crew.py, name: Resume Optimization Expert, tools: []}
    - {file: src/resume_crew/crew.py, name: Job Requirements Analyst, tools: [ScrapeWebsiteTool]}
    - {file: src/resume_crew/crew.py, name: Company Intelligence Specialist, tools: [SerperDevTool]}
    - {file: src/resume_crew/crew.py, name: Resume Markdown Specialist, tools: []}
    - {file: src/resume_crew/crew.py, name: Career Report Generator and Markdown Specialist, tools: []}
- repository: tonykipkemboi/trip_planner_agent
  commit: 834d541decd11cb7407f884116e1cdf64c6e2631
  agents:
    - {file: tools/browser_tools.py, name: Principal Researcher, tools: []}
    - {file: trip_agents.py, name: City Selection Expert, tools: [Search the internet, Scrape website content]}
    - {file: trip_agents.py, name: Local Expert at this city, tools: [Search the internet, Scrape website content]}
    - {file: trip_agents.py, name: Amazing Travel Concierge, tools: [Search the internet, Scrape website content, Make a calcualtion]}
- repository: mh-mukul/pydantic-ai-agent
  commit: a56b28c7c3c80b987eee4efce4d7c54def41073d
  agents:
    - {file: src/ai_agent/core.py, name: ai_agent, tools: [duckduckgo_search_tool]}
    - {file: src/ai_agent/core.py, name: metadata_agent, tools: []}
- repository: bhancockio/adk-rag-agent
  commit: 056e676a003be75daebe43422cbfb5cf91753fb6
  agents:
    - {file: rag_agent/agent.py, name: RagAgent, tools: [rag_query, list_corpora, create_corpus, add_data, get_corpus_info, delete_corpus, delete_document]}
- repository: bhancockio/agent-development-kit-crash-course
  commit: ab64b9b208c1b6acbe70883d2326494d0d61a64a
  agents:
    - {file: 1-basic-agent/greeting_agent/agent.py, name: greeting_agent, tools: []}
    - {file: 2-tool-agent/tool_agent/agent.py, name: tool_agent, tools: [google_search]}
    - {file: 3-litellm-agent/dad_joke_agent/agent.py, name: dad_joke_agent, tools: [get_dad_joke]}
    - {file: 4-structured-outputs/email_agent/agent.py, name: email_agent, tools: []}
    - {file: 5-sessions-and-state/question_answering_agent/agent.py, name: question_answering_agent, tools: []}
    - {file: 6-persistent-storage/memory_agent/agent.py, name: memory_agent, tools: [add_reminder, view_reminders, update_reminder, delete_reminder, update_user_name]}
    - {file: 7-multi-agent/manager/agent.py, name: manager, tools: [news_analyst, get_current_time]}
    - {file: 7-multi-agent/manager/sub_agents/funny_nerd/agent.py, name: funny_nerd, tools: [get_nerd_joke]}
    - {file: 7-multi-agent/manager/sub_agents/news_analyst/agent.py, name: news_analyst, tools: [google_search]}
    - {file: 7-multi-agent/manager/sub_agents/stock_analyst/agent.py, name: stock_analyst, tools: [get_stock_price]}
    - {file: 8-stateful-multi-agent/customer_service_agent/agent.py, name: customer_service, tools: []}
    - {file: 8-stateful-multi-agent/customer_service_agent/sub_agents/course_support_agent/agent.py, name: course_support, tools: []}
    - {file: 8-stateful-multi-agent/customer_service_agent/sub_agents/order_agent/agent.py, name: order_agent, tools: [refund_course, get_current_time]}
    - {file: 8-stateful-multi-agent/customer_service_agent/sub_agents/policy_agent/agent.py, name: policy_agent, tools: []}
    - {file: 8-stateful-multi-agent/customer_service_agent/sub_agents/sales_agent/agent.py, name: sales_agent, tools: [purchase_course]}
    - {file: 9-callbacks/before_after_agent/agent.py, name: before_after_agent, tools: []}
    - {file: 9-callbacks/before_after_model/agent.py, name: content_filter_agent, tools: []}
    - {file: 9-callbacks/before_after_tool/agent.py, name: tool_callback_agent, tools: [get_capital_city]}
    - {file: 10-sequential-agent/lead_qualification_agent/agent.py, name: LeadQualificationPipeline, tools: []}
    - {file: 10-sequential-agent/lead_qualification_agent/subagents/recommender/agent.py, name: ActionRecommenderAgent, tools: []}
    - {file: 10-sequential-agent/lead_qualification_agent/subagents/scorer/agent.py, name: LeadScorerAgent, tools: []}
    - {file: 10-sequential-agent/lead_qualification_agent/subagents/validator/agent.py, name: LeadValidatorAgent, tools: []}
    - {file: 11-parallel-agent/system_monitor_agent/agent.py, name: system_info_gatherer, tools: []}
    - {file: 11-parallel-agent/system_monitor_agent/agent.py, name: system_monitor_agent, tools: []}
    - {file: 11-parallel-agent/system_monitor_agent/subagents/cpu_info_agent/agent.py, name: CpuInfoAgent, tools: [get_cpu_info]}
    - {file: 11-parallel-agent/system_monitor_agent/subagents/disk_info_agent/agent.py, name: DiskInfoAgent, tools: [get_disk_info]}
    - {file: 11-parallel-agent/system_monitor_agent/subagents/memory_info_agent/agent.py, name: MemoryInfoAgent, tools: [get_memory_info]}
    - {file: 11-parallel-agent/system_monitor_agent/subagents/synthesizer_agent/agent.py, name: SystemReportSynthesizer, tools: []}
    - {file: 12-loop-agent/linkedin_post_agent/agent.py, name: PostRefinementLoop, tools: []}
    - {file: 12-loop-agent/linkedin_post_agent/agent.py, name: LinkedInPostGenerationPipeline, tools: []}
    - {file: 12-loop-agent/linkedin_post_agent/subagents/post_generator/agent.py, name: InitialPostGenerator, tools: []}
    - {file: 12-loop-agent/linkedin_post_agent/subagents/post_refiner/agent.py, name: PostRefinerAgent, tools: []}
    - {file: 12-loop-agent/linkedin_post_agent/subagents/post_reviewer/agent.py, name: PostReviewer, tools: [count_characters, exit_loop]}
- repository: yongyosa/simple-agent-smolagents
  commit: 63d4d59d4bf1ebff43af0e8a6ff98928f1f27ef8
  agents:
    - {file: agent.py, tools: [calculator, excel_mcp, time_mcp]}
- repository: kimnewzealand/smolagents-agent-example
  commit: b77a7184301830a6efac981e29be633c3832dd7f
  agents:
    - {file: utils.py, tools: [get_compliance_calendar, DuckDuckGoSearchTool, FinalAnswerTool]}
- repository: ksgsslee/investment_advisor_strands
  commit: 63a05ecae163e6f3469a90c2a20448111b0ae9ec
  agents:
    - {file: financial_analyst/financial_analyst.py, name: financial_analyst, tools: [calculator]}
    - {file: investment_advisor/investment_advisor.py, tools: []}
    - {file: portfolio_architect/mcp_server/server.py, tools: [calculate_correlation, analyze_etf_performance]}
    - {file: portfolio_architect/portfolio_architect.py, name: portfolio_architect, tools: []}
    - {file: risk_manager/risk_manager.py, name: risk_manager, tools: []}
- repository: arthur-ai/arthur-autogen-agentic-demo
  commit: 266dcb6c63c9be8237551571671ca34ceffd3a24
  agents:
    - {file: src/agents/orchestrator.py, tools: [fetch_stock_data, options_pricing_calculator, analyze_sentiment, explain_finance, optimize_portfolio]}
    - {file: src/agents/orchestrator_validator.py, tools: [fetch_stock_data, options_pricing_calculator, analyze_sentiment, explain_finance, optimize_portfolio]}
- repository: sagarvaiyata/ai-autogen-agent-paperwatch
  commit: ac2d67ec8a49a109bc5be33874661180758a918d
  agents:
    - {file: agents.py, name: Google_Search_Agent, tools: [google_search]}
    - {file: agents.py, name: Arxiv_Search_Agent, tools: [arxiv_search]}
    - {file: agents.py, name: Report_Agent, tools: [time_tool_function]}
- repository: mightyoctopus/autogen-agents-historical-stock-price-checker
  commit: 992e5236fea364c0f93bf442d5f2373636070088
  agents:
    - {file: run.py, name: coder_agent, tools: []}
- repository: modelcontextprotocol/quickstart-resources
  commit: 0f4fc38f9c6609566606a427e05a1084737bd089
  agents:
    - {file: mcp-client-python/client.py, tools: []}
    - {file: mcp-client-typescript/index.ts, tools: []}
    - {file: weather-server-python/weather.py, name: weather, tools: [get_alerts, get_forecast]}
    - {file: weather-server-typescript/src/index.ts, name: weather, tools: [get-alerts, get-forecast]}
- repository: modelcontextprotocol/servers
  commit: 76d64c822f5125032f89eb71dbdb94e42b434821
  agents:
    - {file: src/everything/server/index.ts, tools: [echo, get-annotated-message, get-env, get-resource-links, get-resource-reference, get-roots-list, get-structured-content, get-sum, get-tiny-image, gzip-file-as-resource, toggle-simulated-logging, toggle-subscriber-updates, trigger-elicitation-request-async, trigger-elicitation-request, trigger-long-running-operation, trigger-sampling-request-async, trigger-sampling-request, trigger-url-elicitation, simulate-research-query]}
    - {file: src/fetch/src/mcp_server_fetch/server.py, tools: [fetch]}
    - {file: src/filesystem/index.ts, tools: [read_file, read_text_file, read_media_file, read_multiple_files, write_file, edit_file, create_directory, list_directory, list_directory_with_sizes, directory_tree, move_file, search_files, get_file_info, list_allowed_directories]}
    - {file: src/git/src/mcp_server_git/server.py, tools: [git_status, git_diff_unstaged, git_diff_staged, git_diff, git_commit, git_add, git_reset, git_log, git_create_branch, git_checkout, git_show, git_branch]}
    - {file: src/memory/index.ts, tools: [create_entities, create_relations, add_observations, delete_entities, delete_observations, delete_relations, read_graph, search_nodes, open_nodes]}
    - {file: src/sequentialthinking/index.ts, tools: [sequentialthinking]}
    - {file: src/time/src/mcp_server_time/server.py, tools: [get_current_time, convert_time]}
- repository: tavily-ai/tavily-mcp
  commit: 7bcf90750ef5180968b78abb891eed837d9f7c20
  agents:
    - {file: src/index.ts, tools: [tavily_search, tavily_extract, tavily_crawl, tavily_map, tavily_research]}
- repository: 1rgs/nanocode
  commit: b009d3dbedf14795a5c10804a5455386563f4b5b
  agents:
    - {file: nanocode.py, tools: [read, write, edit, glob, grep, bash]}
- repository: Doriandarko/claude-engineer
  commit: 0a9e4b309bf6b2eda05dcf073cf5094beb08e0c8
  agents:
    - {file: Claude-Eng-v2/main.py, tools: [create_folders, scan_folder, create_files, edit_and_apply_multiple, execute_code, stop_process, read_multiple_files, list_files, tavily_search, run_shell_command]}
    - {file: Claude-Eng-v2/ollama-eng.py, tools: [create_folder, create_file, edit_and_apply, read_file, read_multiple_files, list_files, tavily_search]}
    - {file: ce3.py, tools: []}
- repository: zhsama/claude-sub-agent
  commit: ff1f0256e36c20365c393330cf1017b495996905
  agents:
    - {file: agents/backend/senior-backend-architect.md, tools: []}
    - {file: agents/frontend/senior-frontend-architect.md, tools: []}
    - {file: agents/ui-ux/ui-ux-master.md, tools: []}
    - {file: agents/spec-agents/spec-analyst.md, tools: [Read, Write, Glob, Grep, WebFetch, TodoWrite]}
    - {file: agents/spec-agents/spec-architect.md, tools: [Read, Write, Glob, Grep, WebFetch, TodoWrite, sequentialthinking]}
    - {file: agents/spec-agents/spec-developer.md, tools: [Read, Write, Edit, MultiEdit, Bash, Glob, Grep, TodoWrite]}
    - {file: agents/spec-agents/spec-orchestrator.md, tools: [Read, Write, Glob, Grep, Task, TodoWrite, sequentialthinking]}
    - {file: agents/spec-agents/spec-planner.md, tools: [Read, Write, Glob, Grep, TodoWrite, sequentialthinking]}
    - {file: agents/spec-agents/spec-reviewer.md, tools: [Read, Write, Edit, MultiEdit, Glob, Grep, Task, lint-files, getDiagnostics]}
    - {file: agents/spec-agents/spec-tester.md, tools: [Read, Write, Edit, Bash, Glob, Grep, TodoWrite, Task]}
    - {file: agents/spec-agents/spec-validator.md, tools: [Read, Write, Glob, Grep, Bash, Task, getDiagnostics, sequentialthinking]}
    - {file: agents/utility/refactor-agent.md, tools: [Edit, MultiEdit, Write, NotebookEdit, Grep, LS, Read]}
- repository: pallets/flask
  commit: 2ac89889f4cc330eabd50f295dcef02828522c69
  agents: []
- repository: expressjs/express
  commit: a3714473feb3d2908add734d340e7755fd85e0a3
  agents: []
- repository: TooTallNate/proxy-agents
  commit: 4813885d3f4e2ff837878ceffdba656a71dc31f0
  agents: []
- repository: projectmesa/mesa
  commit: a320b79c70fdf593d1c15bc6cd2064d54d8139c7
  agents: []
- repository: openai/openai-voice-agent-sdk-sample
  commit: 6cead90cee279646642a244b54554a596ebb88c3
  held_back: true
  agents:
    - {file: server/app/agent_config.py, name: Customer Support Agent, tools: [get_past_orders, submit_refund_request]}
    - {file: server/app/agent_config.py, name: Stylist Agent, tools: [WebSearchTool]}
    - {file: server/app/agent_config.py, name: Triage Agent, tools: []}
- repository: langchain-ai/data-enrichment
  commit: 028fd9a96a1179397df5748e06870c2269308f20
  held_back: true
  agents:
    - {file: src/enrichment_agent/graph.py, tools: [scrape_website, search, Info]}
- repository: langchain-ai/memory-agent
  commit: 09bf577731b4d5a35157cf4e18aa5af3c7a5095d
  held_back: true
  agents:
    - {file: src/memory_agent/graph.py, tools: [upsert_memory]}
- repository: vercel-labs/gemini-chatbot
  commit: 7034ce9c6cd7b0218f298fdbe3ae4d7a3a5c6f58
  held_back: true
  agents:
    - {file: app/(chat)/api/chat/route.ts, tools: [getWeather, displayFlightStatus, searchFlights, selectSeats, createReservation, authorizePayment, verifyPayment, displayBoardingPass]}
- repository: mastra-ai/personal-assistant-example
  commit: 2703b653fd27c3cf3f2094d48c635e35e56d74b2
  held_back: true
  agents:
    - {file: src/mastra/agents/personalAssistantAgent.ts, name: Personal Assistant, tools: [weatherTool]}
    - {file: src/mastra/agents/weatherAgent.ts, name: Weather Agent, tools: [weatherTool]}
- repository: tonykipkemboi/crewai-gmail-automation
  commit: 0946e1747effa5930d133a7fb3febdd537f2ad6c
  held_back: true
  agents:
    - {file: src/gmail_crew_ai/crew.py, name: Email Categorizer and Prioritizer, tools: [FileReadTool]}
    - {file: src/gmail_crew_ai/crew.py, name: Email Organization Specialist, tools: [organize_email, FileReadTool]}
    - {file: src/gmail_crew_ai/crew.py, name: Email Response Draft Generator, tools: [save_email_draft]}
    - {file: src/gmail_crew_ai/crew.py, name: Email Notification Specialist, tools: [slack_notification]}
    - {file: src/gmail_crew_ai/crew.py, name: Email Cleanup Specialist, tools: [delete_email, empty_gmail_trash]}
- repository: FaustoS88/Pydantic-AI-Pinescript-Expert
  commit: 3dc772c0adf6da338074c3e99fb72625206bb242
  held_back: true
  agents:
    - {file: agent.py, name: pinescript_agent, tools: [retrieve]}
    - {file: api_debug.py, tools: []}
- repository: bhancockio/adk-voice-agent
  commit: b9e1bc518bb3347702bdb330628ff2be364b80e4
  held_back: true
  agents:
    - {file: app/jarvis/agent.py, name: jarvis, tools: [list_events, create_event, edit_event, delete_event]}
- repository: HuyRakn/smolagents-travel-squad
  commit: 99db04c7a03e22aa1aa0cd525ab83dcf71ae9c54
  held_back: true
  agents:
    - {file: agents/editor.py, name: editor_agent, tools: []}
    - {file: agents/researcher.py, name: researcher_agent, tools: [tavily_search]}
- repository: aws-samples/sample-once-upon-agentic-ai
  commit: 51ef3cf17802bfdadad458a44bcbd253e4212345
  held_back: true
  agents:
    - {file: 2_built_in_tools/agent_with_built_in_tools.py, tools: []}
    - {file: 2_built_in_tools/bonus_quest.py, tools: []}
    - {file: 3_custom_tools/agent_with_dice_roll_tool.py, tools: []}
    - {file: 4_mcp_integration/dice_roll_mcp_server.py, tools: [roll_dice]}
    - {file: 4_mcp_integration/gamemaster_mcp_client.py, tools: []}
    - {file: 5_a2a_integration/agents/gamemaster_orchestrator/gamemaster_orchestrator.py, tools: []}
- repository: marcelmedina/ai-autogen-agents
  commit: 736ff2550997f10379cbd4dc213868d508ddea2f
  held_back: true
  agents:
    - {file: notebooks/magenticWebSurfer.py, name: WebSurfer, tools: []}
    - {file: python/devTeam/app/agents_file.py, name: developer, tools: [file_tool, directory_write_tool, list_all_files]}
    - {file: python/devTeam/app/agents_file.py, name: tester, tools: [file_tool, directory_write_tool, list_all_files]}
    - {file: python/devTeam/app/agents_file.py, name: techlead, tools: [file_tool, directory_write_tool, list_all_files, delete_file]}
- repository: MarkusPfundstein/mcp-obsidian
  commit: eb33932a66eebda9eb44745e5d31f5c0fe21fee2
  held_back: true
  agents:
    - {file: src/mcp_obsidian/server.py, tools: [obsidian_list_files_in_vault, obsidian_list_files_in_dir, obsidian_get_file_contents, obsidian_simple_search, obsidian_append_content, obsidian_patch_content, obsidian_put_content, obsidian_delete_file, obsidian_complex_search, obsidian_search_by_tag, obsidian_get_frontmatter, obsidian_batch_get_file_contents, obsidian_get_periodic_note, obsidian_get_recent_periodic_notes, obsidian_get_recent_changes]}
- repository: twilio-labs/call-gpt
  commit: db0aecda0058f222bfc26ad626d831c365ecfcea
  held_back: true
  agents:
    - {file: services/gpt-service.js, tools: [checkInventory, checkPrice, placeOrder, transferCall]}
- repository: IncomeStreamSurfer/claude-code-agents-wizard-v2
  commit: 68da0445b8a8223c1d1e14a13a60e9a2f89d7157
  held_back: true
  agents:
    - {file: .claude/agents/coder.md, tools: [Read, Write, Edit, Glob, Grep, Bash, Task]}
    - {file: .claude/agents/stuck.md, tools: [AskUserQuestion, Read, Bash, Glob, Grep]}
    - {file: .claude/agents/tester.md, tools: [Task, Read, Bash]}
- repository: tj/commander.js
  commit: ba6d13ddb4243e5913367734f8c159089ffe7834
  held_back: true
  agents: []
- repository: prompt-toolkit/python-prompt-toolkit
  commit: 583b3412c792a5cc9f01adde603679f3824a88f3
  held_back: true
  agents: []
